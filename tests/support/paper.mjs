// Drives the paper's page in Chromium, as a user would.
import { Lab, openLab } from "./lab.mjs";

export async function openPaper(t, options = {}) {
  const { page, site } = await openLab(t, { fragment: "?paper", ...options });
  return new Paper(page, site);
}

export class Paper extends Lab {
  section(name) {
    return this.page.getByRole("region", { name, exact: true });
  }

  /** Turns on these switches of the live form, and the others off. */
  async keepOnly(...names) {
    for (const label of await this.section("Your own model").locator(".choices .switch").all()) {
      await label.getByRole("checkbox").setChecked(names.includes(await label.innerText()));
    }
  }

  async run(address) {
    await this.connect(address);
    await this.button("Run the paper").click();
    await this.go();
  }
}
