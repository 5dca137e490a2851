// Drives the lessons, as a learner would.
import { join } from "node:path";
import { masquerade } from "./lab.mjs";

export const lessonFile = (name) => join(import.meta.dirname, `../../public/lessons/${name}.toml`);

export async function openLesson(lab, fragment) {
  await lab.page.goto(`${lab.site.url}?lessons#${fragment}`);
  await lab.page
    .getByRole("region", { name: "Hand in", includeHidden: true })
    .waitFor({ state: "attached" });
  await lab.settled();
}

export const predict = (lab, option = 0) =>
  lab.page.getByRole("region", { name: "Predict" }).getByRole("button").nth(option).click();

/** Each move is a control's label, and a title, a number, a switch's state, or pairs of agents. */
export async function move(lab, moves) {
  const card = lab.page.getByRole("region", { name: "Try" });
  for (const [label, value] of Object.entries(moves)) {
    const control = card.getByLabel(label, { exact: typeof value === "string" });
    if (Array.isArray(value)) {
      for (const agent of value.flat()) await control.locator(".node").nth(agent).click();
    } else if (typeof value === "string") await control.selectOption({ label: value });
    else if (typeof value === "boolean") await control.setChecked(value);
    else await control.fill(String(value));
    await lab.settled();
  }
}

/** What the page says of the answer. */
export async function check(lab) {
  await lab.press("Check my answer");
  return lab.page.getByText(/^(✓ Goal reached|✕ Not yet)/).innerText();
}

export async function handIn(lab, name) {
  await lab.set("Your name", name);
  return lab.page.getByRole("textbox", { name: "Your hand-in’s link" }).inputValue();
}

export const realWiring = (task) => JSON.parse(masquerade("run", "topology")).runs[task - 1].edges;
