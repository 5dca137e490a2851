import assert from "node:assert/strict";
import test from "node:test";
import { fixture, masquerade, openLab, pack, unpack } from "./support/lab.mjs";
import { check, handIn, move, openLesson } from "./support/lessons.mjs";

const results = async (lab) => {
  const rows = await lab.page
    .getByRole("table", { name: "The class" })
    .locator("tbody tr")
    .allInnerTexts();
  return rows.map((row) => row.split(/\s*\t\s*/).slice(0, 3));
};

test("a teacher makes a lesson of the screen, and marks its hand-ins by replay", async (t) => {
  const teacher = await openLab(t);
  const { page } = teacher;
  await teacher.set("Rewordings to choose from", 1);
  await teacher.button("Share").click();
  await page.getByRole("link", { name: "Make a lesson of it" }).click();
  await page.getByLabel("Title").fill("Keep the answers");
  await teacher.button("Make the lesson").click();
  await teacher.alert("needs at least one control");
  await page.getByLabel("Rewordings to choose from").check();
  await page.getByLabel("Goal for: Tasks solved").selectOption("At least");
  await page.getByLabel("Bound for: Tasks solved").fill("10%");
  await teacher.press("Make the lesson");
  await page.getByText("meets this goal as it starts").waitFor();
  await page.getByLabel("Bound for: Tasks solved").fill("78%");
  await page.getByText("Your lesson is ready").waitFor({ state: "detached" });
  await teacher.press("Make the lesson");
  const link = await page.getByRole("textbox", { name: "The lesson’s link" }).inputValue();
  const lessonFile = await teacher.save("Save it as a file");

  const learner = await openLab(t, { fragment: "?lessons" });
  await openLesson(learner, link.split("#")[1]);
  const controls = learner.page.getByRole("region", { name: "Try" }).locator("input, select");
  assert.deepEqual(await controls.evaluateAll((all) => all.map((one) => one.value)), ["1"]);
  const untouched = await handIn(learner, "=Idle");
  await move(learner, { "Rewordings to choose": 5 });
  assert.match(await check(learner), /Goal reached/);
  const good = await handIn(learner, "Zoë");
  const file = await learner.save("Save it as a file");

  const forge = (name, change) => {
    const forged = { ...unpack(untouched), name };
    change(forged);
    return pack(forged);
  };
  const eased = forge("Eased", ({ lesson, attempt }) => {
    lesson.goal.checks = ["accuracy >= 0"];
    attempt.settings.rewordings = 2;
  });
  const hidden = forge("Hidden", ({ attempt }) => (attempt.settings.reword = false));
  const sheet = `\ufeffWhen;Link\r\n9:00;"${untouched}"\r\n9:01;${eased}\r\n9:02;<${hidden}>\r\n9:03;${good.slice(0, -30)}\r\n`;
  const uploads = Object.entries({
    "zoe.json": file.text,
    "form.csv": sheet,
    "notes.txt": "Nothing",
  });
  await page
    .getByLabel("Choose hand-ins")
    .setInputFiles(
      uploads.map(([name, text]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) })),
    );
  await page.getByText("1 of 6 hand-ins passed").waitFor();
  const marks = (await results(teacher)).map((row) => row.join(" ")).join("\n");
  for (const mark of [
    /=Idle .* Not passed/,
    /Eased .* goal was changed/,
    /Hidden .* no control .* `reword`/,
    /Zoë Keep the answers Passed/,
    /cut short/,
    /holds no hand-in/,
  ]) {
    assert.match(marks, mark);
  }
  const csv = (await teacher.save("Save the class as CSV")).text;
  assert.match(csv, /^'=Idle,Keep the answers,Not passed,accuracy 60%,rewordings 1,/m);

  const [marked] = JSON.parse(masquerade("mark", file.path, "--lesson", lessonFile.path)).marks;
  assert.ok(marked.is_passed && csv.includes(`Zoë,Keep the answers,Passed,${marked.figures}`));

  learner.page.once("dialog", (dialog) => dialog.accept());
  await learner.press("Clear my work");
  assert.deepEqual(unpack(await handIn(learner, "Next")).attempt.settings, {});

  await learner.page.goto(good);
  await learner.page.getByText("0 of 1 hand-in passed").waitFor();
  await learner.upload("Add your lesson’s file", "lesson.toml", lessonFile.text);
  await learner.page.getByText("1 of 1 hand-in passed").waitFor();
  await learner.press("Stop marking Keep the answers");
  await learner.page.getByText("0 of 1 hand-in passed").waitFor();
  learner.page.once("dialog", (dialog) => dialog.accept(link));
  await learner.press("Add its link");
  await learner.page.getByText("1 of 1 hand-in passed").waitFor();

  const [warning] = await Promise.all([
    page.waitForEvent("dialog"),
    page.close({ runBeforeUnload: true }),
  ]);
  assert.equal(warning.type(), "beforeunload");
});

test("version 1 lessons, hand-ins and progress still open", async (t) => {
  const stored = JSON.parse(await fixture("v1/lessons.json"));
  const lab = await openLab(t, { fragment: "?lessons" });
  await lab.page.evaluate(
    (progress) => localStorage.setItem("masquerade/lessons", progress),
    JSON.stringify(stored.progress),
  );
  await lab.page.reload();
  await lab.page.getByText("You have passed 1 of").waitFor();

  await lab.page.goto(lab.site.url + stored.lesson_link);
  await lab.page.getByRole("heading", { name: "Keep the answers" }).waitFor();
  await lab.page.goto(lab.site.url + stored.hand_in_link);
  await lab.page.getByText("1 of 1 hand-in passed").waitFor();
  await lab.upload("Choose hand-ins", "file.json", JSON.stringify(stored.hand_in));
  await lab.page.getByRole("cell", { name: "The link, line 1; file.json" }).waitFor();
  await lab.page.getByText("1 of 1 hand-in passed").waitFor();

  await lab.page.evaluate(() => localStorage.setItem("masquerade/lessons", '{"version":2}'));
  await lab.page.goto(`${lab.site.url}?lessons`);
  await lab.alert("A newer Masquerade saved your progress");
});
