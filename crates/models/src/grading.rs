//! Grades a reply, which for code takes the host's Python.

use masquerade_core::{Kind, Result, Task, extract_answer, has_closed_block};

use crate::Scheduler;
use crate::llm::{Finish, Reply};

const PASSED: &str = "passed";

/// Absent if the reply failed, was cut off before its answer was whole, or is code that the host
/// may not run. A reply with no answer is wrong.
pub async fn grade(task: &Task, reply: &Reply, scheduler: &Scheduler<'_>) -> Result<Option<bool>> {
    let has_whole_code = task.kind() == Kind::Code && has_closed_block(&reply.text);
    if reply.finish == Finish::Failed || reply.finish == Finish::Truncated && !has_whole_code {
        return Ok(None);
    }
    let answer = extract_answer(&reply.text, task.kind());
    let (Some(function), Some(tests)) = (&answer, &task.tests) else {
        return Ok(Some(answer.is_some_and(|answer| task.accepts(&answer))));
    };
    // The task's own text comes first, for its imports and helpers, and so that a bare body works.
    let program = format!("{}\n{function}\n\n{tests}\n\ncheck({})\n", task.question, task.answer);
    let run = async || {
        let Some(python) = scheduler.services.python else { return Ok(None) };
        let fault = python.run(&program).await?;
        Ok(Some(fault.map_or(PASSED.into(), |cause| format!("failed: {cause}"))))
    };
    Ok(scheduler.remember("python", &program, run).await?.map(|verdict| verdict == PASSED))
}
