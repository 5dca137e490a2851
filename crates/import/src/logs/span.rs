//! One model of a span, whatever its container and convention.

use serde_json::Value;

use super::conventions::{self, Kind};
use super::logged_text::{self, Logged};
use super::message::{self, Message, Role};
use super::record::Record;
use crate::json::{self, any_text, items};

#[derive(Default)]
pub(super) struct Span {
    pub name: String,
    pub id: String,
    pub parent: String,
    pub start: u64,
    pub end: u64,
    pub kind: Kind,
    /// The agent that its attributes name, if any.
    pub agent: String,
    pub description: String,
    pub node: Option<Node>,
    /// The agent that came before it, and the one to which it hands off, where the span says.
    pub follows: String,
    pub hands_to: String,
    pub conversation: String,
    /// Who said what in AutoGen's own records, by each message's id.
    pub transcript: Vec<(String, Message)>,
    /// Only log records have named it so far.
    pub is_addition: bool,
    continues_on_the_server: bool,
    prompt: Logged,
    reply: Message,
    input: Value,
    output: Value,
}

/// The LangGraph node in which a span lies.
#[derive(PartialEq)]
pub(super) struct Node {
    pub name: String,
    /// Reads `team:uuid|drafter:uuid`.
    pub namespace: String,
    /// Parallel nodes share it.
    pub step: usize,
}

impl Span {
    pub fn new(mut record: Record) -> Self {
        let (prompt, reply) = (logged_text::prompt(&record), logged_text::reply(&record));
        let has_messages = !record.is_addition && !prompt.messages.is_empty();
        let kind = conventions::kind(&record);
        let kind = kind.unwrap_or(if has_messages { Kind::Call } else { Kind::Other });

        let metadata = record.attributes.get("metadata").map(|all| json::embedded(all).value);
        let metadata = |name: &str| {
            let spread = |prefix| record.attributes.get(&format!("{prefix}{name}"));
            let listed = metadata.as_ref().and_then(|all| all.get(name));
            let value = listed.or_else(|| conventions::METADATA.iter().find_map(spread));
            value.and_then(json::name).unwrap_or_default().trim_matches('"').to_string()
        };
        let node =
            Some(metadata("langgraph_node")).filter(|name| !name.is_empty()).map(|name| Node {
                name,
                namespace: metadata("langgraph_checkpoint_ns"),
                step: metadata("langgraph_step").parse().unwrap_or_default(),
            });
        let agent = Some(metadata("lc_agent_name")).filter(|name| !name.is_empty());

        // CrewAI's parent is the agent before it in the crew's list, whatever the tasks' order.
        let follows =
            if record.has("crew_id") { "" } else { record.text(&["graph.node.parent_id"]) };
        let mut span = Self {
            kind,
            agent: agent.as_deref().unwrap_or(record.text(conventions::AGENT)).trim().into(),
            description: record.text(&["gen_ai.agent.description"]).into(),
            node,
            follows: follows.into(),
            hands_to: record.text(&["handoff.to", "gen_ai.handoff.to_agent"]).into(),
            conversation: record.text(&["gen_ai.conversation.id", "session.id"]).into(),
            transcript: transcript(&record),
            is_addition: record.is_addition,
            continues_on_the_server: kind == Kind::Call && continues_on_the_server(&record),
            start: record.start,
            end: record.end.max(record.start),
            prompt,
            reply,
            ..Self::default()
        };
        if kind != Kind::Tool {
            span.input = take(&mut record, conventions::INPUT);
            span.output = take(&mut record, conventions::OUTPUT);
        }
        // Older instrumentation names a CrewAI task's agent only in the task's result.
        if span.agent.is_empty() && record.name.ends_with("._execute_core") {
            span.agent = any_text(&span.output().value, &["agent"]).into();
        }
        Self { name: record.name, id: record.id, parent: record.parent, ..span }
    }

    /// Takes in a log record, a patch or a second copy of the same span.
    pub fn absorb(&mut self, mut other: Self) {
        if self.is_addition && !other.is_addition || self.start == 0 && other.start > 0 {
            std::mem::swap(self, &mut other);
        }
        self.end = self.end.max(other.end);
        self.continues_on_the_server |= other.continues_on_the_server;
        self.prompt.extend(other.prompt);
        if !other.reply.is_empty() {
            self.reply = other.reply;
        }
        self.node = self.node.take().or(other.node);
        for (own, more) in [(&mut self.input, other.input), (&mut self.output, other.output)] {
            if !more.is_null() {
                *own = more;
            }
        }
    }

    /// The messages that its own attributes and events list.
    pub fn listed_prompt(&self) -> &Logged {
        &self.prompt
    }

    /// What a model or an agent was given. Its input stands in for a list that is missing or cut.
    pub fn prompt(&self) -> Logged {
        let mut prompt = self.prompt.clone();
        if prompt.is_cut || prompt.messages.iter().all(|message| message.role == Role::System) {
            let input = Logged::of(&self.input, Role::User);
            prompt.is_cut = input.is_cut
                || input.messages.is_empty() && !prompt.messages.is_empty() && prompt.is_cut;
            prompt.extend(input);
        }
        prompt.is_cut |= self.continues_on_the_server;
        prompt
    }

    /// What a model said, or else an empty message.
    pub fn reply(&self) -> Message {
        // any-agent logs its tool calls under the same key as its replies.
        let is_tool_list = self.output.as_str().is_some_and(|text| text.contains("\"tool.name\""));
        if !self.reply.is_empty() || self.kind != Kind::Call || is_tool_list {
            return self.reply.clone();
        }
        message::last_reply(&Logged::of(&self.output, Role::Assistant).messages)
    }

    pub fn input(&self) -> json::Embedded {
        payload(&self.input, "inputs")
    }

    pub fn output(&self) -> json::Embedded {
        payload(&self.output, "outputs")
    }

    pub fn has_text(&self) -> bool {
        !self.reply.is_empty() || !self.output.is_null()
    }

    /// Roughly the bytes that it holds.
    pub fn weight(&self) -> usize {
        let said = self.transcript.iter().map(|entry| &entry.1);
        let messages = self.prompt.messages.iter().chain([&self.reply]).chain(said);
        let text =
            |m: &Message| m.text.len() + m.calls.iter().map(|c| c.arguments.len()).sum::<usize>();
        let messages: usize = messages.map(|message| size_of::<Message>() + text(message)).sum();
        2 * size_of::<Self>() + messages + json::weight(&self.input) + json::weight(&self.output)
    }
}

/// OpenAI's Responses API can keep the earlier messages itself, so the logs lack them.
fn continues_on_the_server(record: &Record) -> bool {
    let names_one = |payload: &Value, (key, prefix): (&str, &str)| match payload {
        Value::String(text) => (text.split(key).skip(1))
            .any(|rest| rest.trim_start_matches(['"', '\\', ':', ' ']).starts_with(prefix)),
        other => other[key].is_string(),
    };
    let signs = [("previous_response_id", "resp"), ("conversation", "conv_")];
    let keys = conventions::INPUT.iter().chain(&["output.value", "llm.invocation_parameters"]);
    let mut payloads = keys.filter_map(|&key| record.attributes.get(key));
    record.text(&["gen_ai.conversation.id"]).starts_with("resp_")
        || payloads.any(|payload| signs.iter().any(|&sign| names_one(payload, sign)))
}

fn take(record: &mut Record, keys: &[&str]) -> Value {
    let is_hidden = |value: &Value| {
        value.as_str().is_some_and(|text| {
            matches!(text, "" | "null" | "{}") || logged_text::is_placeholder(text)
        }) || value.as_object().is_some_and(|fields| fields.is_empty())
    };
    let mut values = keys.iter().filter_map(|&key| record.attributes.remove(key));
    values.find(|value| !is_hidden(value)).unwrap_or_default()
}

/// OpenLLMetry puts a function's own value under `wrapper`, beside its keyword arguments.
fn payload(value: &Value, wrapper: &str) -> json::Embedded {
    let mut payload = json::embedded(value);
    if payload.value.get("kwargs").is_some() && payload.value.get(wrapper).is_some() {
        payload.value = payload.value[wrapper].take();
    }
    payload
}

/// A team's result under OpenInference, or a delivery by AutoGen's runtime.
fn transcript(record: &Record) -> Vec<(String, Message)> {
    let key = if record.has("team_id") {
        "output.value"
    } else if record.name.starts_with("autogen process") {
        "message"
    } else {
        return Vec::new();
    };
    let logged =
        record.attributes.get(key).map(|value| json::embedded(value).value).unwrap_or_default();
    let said = items(&logged["messages"]).iter().chain([&logged["response"]["chat_message"]]);
    let said = said.filter(|message| !any_text(message, &["type"]).ends_with("Event"));
    let entry = |said: &Value| {
        let name = said["source"].as_str()?.into();
        let message = Message { name, ..Message::of(Role::Assistant, &said["content"]) };
        Some((any_text(said, &["id"]).into(), message))
    };
    said.filter_map(entry).collect()
}
