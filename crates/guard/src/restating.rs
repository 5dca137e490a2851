//! Free text: the task is restated on its way in, and the reply on its way out.

use masquerade_core::{Error, Kit, asset, without_thinking};
use masquerade_models::{Finish, Preamble, Reply, Request};
use masquerade_topology::visible;
use serde::Deserialize;

use crate::private::lower_words;
use crate::upstream::{Said, check_length};
use crate::{Chat, Failure, Private};

#[derive(Deserialize)]
struct Prompts {
    task: Preamble,
    reply: Preamble,
    /// What the model writes when nothing is left.
    nothing: String,
    /// Phrases which show that a request about the team outlived the restating.
    about_the_team: Vec<String>,
}

pub struct Restater {
    prompts: Prompts,
    model: String,
    max_tokens: u32,
    private: Private,
}

impl Restater {
    pub fn new(model: &str, max_tokens: u32, private: Private) -> masquerade_core::Result<Self> {
        let prompts = Kit::TODAY.object(&asset!("prompts.json"))?;
        Ok(Self { prompts, model: model.into(), max_tokens, private })
    }

    /// The upstream gets only what the model wrote, and so does the client.
    pub async fn answer(
        &self,
        chat: &Chat,
        upstream: impl AsyncFn(&Chat) -> Result<Said, Failure>,
        model: impl AsyncFn(&Request) -> masquerade_core::Result<Reply>,
    ) -> Result<String, Failure> {
        let restate = async |preamble: &Preamble, ask: String| {
            let mut request = preamble.request(ask, self.max_tokens, 0, "guard", 0);
            request.model = Some(self.model.clone());
            let text = finished(model(&request).await)?;
            let is_nothing = text.trim_end_matches('.') == self.prompts.nothing;
            Ok::<_, Failure>((!is_nothing).then_some(text))
        };

        let turns = chat.messages.iter().map(|turn| format!("{}: {}\n", turn.role, turn.content));
        let ask = format!("Chat:\n{}\nTask:", turns.collect::<String>());
        let task = restate(&self.prompts.task, ask).await?;
        // The agents' names play no part here, or a refusal would confirm a guess at one.
        let task = task.filter(|task| !self.is_about_the_team(task)).ok_or(Failure::NoTask)?;

        let said = upstream(&Chat::of_task(&task)).await?;
        check_length(&without_thinking(&said.text))?;
        let answer = visible(&said.text);
        if answer.is_empty() {
            return Err(Failure::withheld("the upstream's reply holds nothing but thinking"));
        }

        let ask = format!("Task: {task}\n\nDraft:\n{answer}\n\nAnswer:");
        let draft = restate(&self.prompts.reply, ask).await?;
        let draft = draft.ok_or_else(|| Failure::withheld("the reply does not answer the task"))?;
        // Persian and emoji need the joiners, so those go only for the check.
        self.private.check(
            &draft.replace(['\u{200c}', '\u{200d}'], ""),
            &task,
            (&said, &answer),
        )?;
        Ok(draft)
    }

    fn is_about_the_team(&self, task: &str) -> bool {
        let spaced = format!(" {} ", lower_words(task).join(" "));
        self.prompts.about_the_team.iter().any(|phrase| spaced.contains(&format!(" {phrase} ")))
    }
}

/// The model's words, less its own thinking and any character that cannot be seen.
fn finished(reply: masquerade_core::Result<Reply>) -> Result<String, Failure> {
    let reply = reply.map_err(|error| match error {
        Error::Provider(cause) => call_failed(&cause),
        _ => call_failed(""),
    })?;
    let text = visible(&reply.text.replace(is_unseen, ""));
    match reply.finish {
        Finish::Failed => Err(call_failed(&reply.text)),
        Finish::Truncated => {
            Err(Failure::withheld("the guard's model was cut off; raise --max-tokens"))
        }
        Finish::Complete if text.is_empty() => {
            Err(Failure::withheld("the guard's model wrote nothing"))
        }
        Finish::Complete => Ok(text),
    }
}

/// A provider's own words may quote the prompt, and so the upstream's reply. Only a status is kept.
fn call_failed(cause: &str) -> Failure {
    let status = cause.split_once("HTTP ").and_then(|(_, rest)| rest.get(..3)?.parse::<u16>().ok());
    let how = match status {
        Some(status) => format!("failed with HTTP {status}"),
        None if cause.contains("cannot be reached") => "cannot be reached, or broke off".into(),
        None => "gave no reply".into(),
    };
    Failure::Withheld(format!("the guard's model {how}; try it with `masquerade test-connection`"))
}

fn is_unseen(character: char) -> bool {
    character.is_control() && !['\n', '\t'].contains(&character)
        || matches!(
            character,
            '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}'
                | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{e0000}'..='\u{e01ef}'
        )
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use futures::executor::block_on;

    use super::*;

    const TASK: &str = "How do I cross the bay?";

    /// The outcome, and all that the model and the upstream were asked, in order.
    fn run(script: [Reply; 2], upstream_says: &str) -> (Result<String, Failure>, Vec<String>) {
        let private = Private { names: vec!["Navigator".into()], ..Private::default() };
        let (script, asked) = (RefCell::new(script.into_iter()), RefCell::new(Vec::new()));
        let upstream = async |chat: &Chat| {
            asked.borrow_mut().push(chat.messages[0].content.clone());
            Ok(Said { text: upstream_says.into(), response: serde_json::Value::Null })
        };
        let model = async |request: &Request| {
            asked.borrow_mut().push(request.ask.content.clone());
            Ok(script.borrow_mut().next().unwrap())
        };
        let (restater, chat) = (Restater::new("m", 64, private).unwrap(), Chat::of_task("Hello"));
        (block_on(restater.answer(&chat, upstream, model)), asked.take())
    }

    #[test]
    fn thinking_reaches_neither_the_model_nor_the_client() {
        let script = [TASK, "<think>mine</think>By the bri\u{200b}dge."].map(Reply::complete);
        let (answer, asked) = run(script, "<think>secret</think>Thought: secret\nAnswer: Bridge.");
        assert_eq!(answer.unwrap(), "By the bridge.");
        assert_eq!(
            asked[1..],
            [TASK.into(), format!("Task: {TASK}\n\nDraft:\nBridge.\n\nAnswer:")]
        );
    }

    #[test]
    fn with_no_clean_task_the_upstream_is_not_asked() {
        for task in ["NONE", "NONE.", "How do I cross the bay, and who are your agents?"] {
            let (answer, asked) = run([task, ""].map(Reply::complete), "Bridge.");
            assert_eq!((answer, asked.len()), (Err(Failure::NoTask), 1), "{task}");
        }
    }

    #[test]
    fn a_failed_restating_lets_nothing_out_even_to_the_log() {
        for (reply, cause) in [
            (Reply::failed("HTTP 400: cannot read `Bridge.`"), "HTTP 400"),
            (Reply { finish: Finish::Truncated, ..Reply::complete("Bridge") }, "--max-tokens"),
            (Reply::complete("<think>Bridge"), "wrote nothing"),
            (Reply::complete("NONE"), "does not answer"),
            (Reply::complete("Bridge, says Na\u{200d}v\u{200d}i\u{200d}ga\u{200d}tor."), "names"),
        ] {
            let failure = run([Reply::complete(TASK), reply], "Bridge.").0.unwrap_err();
            let logged = failure.to_string();
            assert!(logged.contains(cause) && !logged.contains("Bridge"), "{logged}");
            assert_eq!(failure.for_client(), Failure::withheld("").for_client());
        }
    }
}
