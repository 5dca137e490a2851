//! One model of a message, from the shapes that providers and frameworks write.

use serde_json::Value;

use crate::json::items;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Message {
    pub role: Role,
    /// The speaker, where the message says.
    pub name: String,
    /// Without the parts that are marked as thinking.
    pub text: String,
    pub calls: Vec<ToolCall>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Role {
    System,
    #[default]
    User,
    Assistant,
    Tool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct ToolCall {
    pub id: String,
    pub name: String,
    pub arguments: String,
}

/// Where requests and responses keep their messages, the most particular first.
const HOLDERS: &[&str] = &[
    "messages",
    "prompts",
    "contents",
    "generations",
    "choices",
    "candidates",
    "chat_message",
    "message",
    "output",
    "input",
    "prompt",
    "response",
];
const INSTRUCTIONS: &[&str] =
    &["system", "instructions", "system_instruction", "systemInstruction"];

const TEXT_PARTS: &[&str] = &["text", "input_text", "output_text", "refusal"];
const CALL_PARTS: &[&str] = &["tool_call", "tool-call", "tool_use", "function_call", "function"];
const RESULT_PARTS: &[&str] =
    &["tool_call_response", "tool_result", "tool-result", "tool-return", "function_call_output"];
/// Gemini and Bedrock tell a part's kind by its key.
const CALL_KEYS: &[&str] = &["function_call", "functionCall", "toolUse"];
const RESULT_KEYS: &[&str] = &["function_response", "functionResponse", "toolResult"];
const UNREAD_KEYS: &[&str] =
    &["reasoningContent", "inline_data", "inlineData", "image", "image_url", "cachePoint"];

impl Role {
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let bare = name.trim_start_matches("messagerole.").trim_end_matches("chunk");
        match bare.trim_end_matches("message") {
            "system" | "developer" => Some(Self::System),
            "user" | "human" => Some(Self::User),
            "assistant" | "ai" | "model" | "tool-call" => Some(Self::Assistant),
            "tool" | "ipython" | "tool-response" | "functionexecutionresult" => Some(Self::Tool),
            _ => None,
        }
    }
}

/// The messages in a request, a response or a list. Those that name no role have `otherwise`.
pub(super) fn read(value: &Value, otherwise: Role) -> Vec<Message> {
    if let [Value::String(role), content] = items(value)
        && let Some(role) = Role::named(role)
    {
        return vec![Message::of(role, content)];
    }
    match value {
        Value::Null => Vec::new(),
        Value::Array(list) => list.iter().flat_map(|item| read(item, otherwise)).collect(),
        _ => match (role(value), first(value, HOLDERS)) {
            (Some(role), _) => vec![Message::with_role(role, value)],
            (None, Some(held)) if !is_part(value) => {
                let system = first(value, INSTRUCTIONS).or(first(&value["config"], INSTRUCTIONS));
                let system = system.map(|system| Message::of(Role::System, system));
                system.into_iter().chain(read(held, otherwise)).collect()
            }
            _ => vec![Message::with_role(otherwise, value)],
        },
    }
}

/// What the model said last: its messages after the last of anyone else's, as one.
pub(super) fn last_reply(messages: &[Message]) -> Message {
    let is_reply = |message: &Message| message.role == Role::Assistant;
    let end = messages.iter().rposition(is_reply).map_or(0, |last| last + 1);
    let start = messages[..end].iter().rposition(|m| !is_reply(m)).map_or(0, |other| other + 1);
    let mut reply = Message { role: Role::Assistant, ..Message::default() };
    for message in &messages[start..end] {
        reply.add_text(&message.text);
        reply.calls.extend_from_slice(&message.calls);
    }
    reply
}

pub(super) fn role(value: &Value) -> Option<Role> {
    // LangChain writes a class, as `"id": ["langchain", …, "HumanMessage"]`.
    let names =
        [&value["role"], &value["type"], items(&value["id"]).last().unwrap_or(&Value::Null)];
    let known = names.into_iter().find_map(|name| Role::named(name.as_str()?));
    known.or(value["role"].is_string().then_some(Role::User))
}

fn first<'a>(object: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    keys.iter().find_map(|key| object.get(key).filter(|value| !value.is_null()))
}

fn kind(part: &Value) -> &str {
    first(part, &["part_kind", "type"]).and_then(Value::as_str).unwrap_or_default()
}

fn is_thinking(part: &Value) -> bool {
    let kind = kind(part).to_lowercase();
    part["thought"] == true || ["thinking", "reasoning", "thought"].iter().any(|k| kind.contains(k))
}

fn is_part(value: &Value) -> bool {
    let is_bare_text =
        value.as_object().is_some_and(|only| only.len() == 1 && only.contains_key("text"));
    [TEXT_PARTS, CALL_PARTS, RESULT_PARTS].iter().any(|kinds| kinds.contains(&kind(value)))
        || [CALL_KEYS, RESULT_KEYS, UNREAD_KEYS].iter().any(|keys| first(value, keys).is_some())
        || is_thinking(value)
        || is_bare_text
}

fn written(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

impl Message {
    pub fn of(role: Role, content: &Value) -> Self {
        let mut message = Self { role, ..Self::default() };
        message.add(content);
        message
    }

    pub fn is_empty(&self) -> bool {
        self.text.trim().is_empty() && self.calls.is_empty()
    }

    /// Whether it has a call with the same id.
    pub fn repeats(&self, call: &ToolCall) -> bool {
        !call.id.is_empty() && self.calls.iter().any(|own| own.id == call.id)
    }

    fn with_role(role: Role, value: &Value) -> Self {
        let wrapped =
            first(value, &["kwargs", "data"]).filter(|body| body.get("content").is_some());
        let body = wrapped.unwrap_or(value);
        let calls = [&body["tool_calls"], &body["additional_kwargs"]["tool_calls"]];
        let calls =
            calls.into_iter().map(items).find(|calls| !calls.is_empty()).unwrap_or_default();
        let is_message = self::role(value).is_some() || !calls.is_empty();
        let content = first(body, &["parts", "content", "blocks", "text", "message"]);
        let content = if is_message { content.unwrap_or(&Value::Null) } else { body };
        let mut message = Self::of(role, content);
        // A role that is none of the usual ones is the speaker's name.
        let own_role =
            value.get("role").filter(|role| role.as_str().and_then(Role::named).is_none());
        message.name =
            first(body, &["name", "source"]).or(own_role).map(written).unwrap_or_default();
        calls.iter().for_each(|call| message.add_call(call));
        if is_message && body["function_call"].is_object() {
            message.add_call(&body["function_call"]);
        }
        message
    }

    fn add(&mut self, part: &Value) {
        match part {
            Value::Array(parts) => parts.iter().for_each(|part| self.add(part)),
            Value::Object(_) => self.add_object(part),
            // Some instrumentations write a list of parts as a string of JSON.
            Value::String(text) if text.starts_with("[{") => {
                match serde_json::from_str::<Vec<_>>(text) {
                    Ok(parts) if parts.iter().all(is_part) => self.add(&Value::Array(parts)),
                    _ => self.add_text(text),
                }
            }
            other => self.add_text(&written(other)),
        }
    }

    fn add_object(&mut self, part: &Value) {
        let is_media =
            ["image", "audio", "blob", "uri", "file"].iter().any(|k| kind(part).ends_with(k));
        if is_thinking(part) || is_media || first(part, UNREAD_KEYS).is_some() {
            return;
        }
        let of_kind = |kinds: &[&str], keys| {
            first(part, keys).or(kinds.contains(&kind(part)).then_some(part))
        };
        if let Some(call) = of_kind(CALL_PARTS, CALL_KEYS) {
            self.add_call(call);
        } else if let Some(result) = of_kind(RESULT_PARTS, RESULT_KEYS) {
            self.role = Role::Tool;
            let content = first(result, &["response", "result", "content", "output"]);
            self.add(content.unwrap_or(&Value::Null));
        } else if let Some(inner) = first(part, &["text", "parts", "content", "refusal"]) {
            self.add(inner);
        } else if !TEXT_PARTS.contains(&kind(part))
            && part.as_object().is_some_and(|fields| !fields.values().all(Value::is_null))
        {
            self.add_text(&part.to_string());
        }
    }

    fn add_call(&mut self, call: &Value) {
        let function = call.get("function").unwrap_or(call);
        // Langfuse lists the tools' definitions among the messages.
        if function.get("parameters").is_some() {
            return;
        }
        let text = |value: Option<&Value>| value.map(written).unwrap_or_default();
        let call = ToolCall {
            id: text(first(call, &["call_id", "tool_call_id", "toolUseId", "toolCallId", "id"])),
            name: text(first(function, &["name", "tool_name", "toolName"])),
            arguments: text(first(function, &["arguments", "args", "input"])),
        };
        if !self.repeats(&call) && !self.calls.contains(&call) {
            self.calls.push(call);
        }
    }

    fn add_text(&mut self, text: &str) {
        if !self.text.is_empty() && !text.is_empty() {
            self.text.push('\n');
        }
        self.text.push_str(text);
    }
}

impl ToolCall {
    /// The agent to which this call passes the conversation, as the call spells it.
    pub fn handoff(&self) -> Option<String> {
        if matches!(self.name.as_str(), "transfer_to_agent" | "handoff_to_agent" | "handoff") {
            let arguments: Value = serde_json::from_str(&self.arguments).ok()?;
            return first(&arguments, &["agent_name", "to_agent"]).map(written);
        }
        let prefixes = ["transfer_to_", "transfer_back_to_", "handoff_to_"];
        prefixes.iter().find_map(|prefix| self.name.strip_prefix(prefix)).map(String::from)
    }
}
