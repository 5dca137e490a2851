//! What each instrumentation calls a span's kind and texts, and how it is told to log them.

use super::record::Record;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    /// One call of a whole team.
    Team,
    Agent,
    /// A call to a model.
    Call,
    Tool,
    #[default]
    Other,
}

// The attributes for each purpose, in the order that they are tried. A span may follow several
// conventions. `gen_ai.` is OpenTelemetry's own, `llm.`, `graph.` and `.value` are mostly
// OpenInference's, `traceloop.` is OpenLLMetry's, `gcp.` is Google ADK's and `ai.` is Vercel's.

const KIND: &[&str] = &[
    "gen_ai.operation.name",
    "openinference.span.kind",
    "traceloop.span.kind",
    "llm.request.type",
    "langfuse.observation.type",
    "langsmith.span.kind",
    "mlflow.spanType",
    // For containers that keep the kind outside the attributes.
    "span.kind",
];
/// `agent_name` is Pydantic AI's.
pub(super) const AGENT: &[&str] =
    &["gen_ai.agent.name", "graph.node.id", "agent.name", "agent_name", "ai.telemetry.functionId"];
/// A list of messages, whole or spread over keys that go on with an index.
pub(super) const PROMPT: &[&str] = &[
    "gen_ai.input.messages",
    "gen_ai.prompt",
    "llm.input_messages",
    "llm.prompts",
    "gcp.vertex.agent.llm_request",
    "ai.prompt.messages",
];
pub(super) const REPLY: &[&str] = &[
    "gen_ai.output.messages",
    "gen_ai.completion",
    "llm.output_messages",
    "gcp.vertex.agent.llm_response",
    "ai.response.text",
    "ai.response.object",
];
/// Whatever went into the span.
pub(super) const INPUT: &[&str] = &[
    "input.value",
    "traceloop.entity.input",
    "langfuse.observation.input",
    "langfuse.trace.input",
    "mlflow.spanInputs",
];
/// Whatever came out. The last two are Pydantic AI's and any-agent's.
pub(super) const OUTPUT: &[&str] = &[
    "output.value",
    "traceloop.entity.output",
    "langfuse.observation.output",
    "langfuse.trace.output",
    "mlflow.spanOutputs",
    "final_result",
    "gen_ai.output",
];
/// The start of the keys that hold LangChain's metadata.
pub(super) const METADATA: &[&str] = &[
    "metadata.",
    "traceloop.association.properties.",
    "langfuse.observation.metadata.",
    "langsmith.metadata.",
];

/// `None` if the span does not say.
pub(super) fn kind(record: &Record) -> Option<Kind> {
    if record.has("team_id") || record.has("crew_agents") {
        return Some(Kind::Team);
    }
    // BeeAI gives each of one agent's events a span, and calls them all agents.
    if record.text(&["target"]).starts_with("agent.") {
        return Some(Kind::Other);
    }
    let starts = ["invoke_agent ", "agent_run [", "agent run"];
    let by_name = starts.iter().any(|start| record.name.starts_with(start))
        || record.name.strip_suffix(" run") == Some(record.text(&["agent_name"]));
    let said = KIND.iter().map(|key| record.text(&[key]).to_lowercase());
    let kinds: Vec<_> = said.filter_map(|word| named_kind(&word)).collect();
    let particular = kinds.iter().copied().find(|kind| *kind != Kind::Other);
    particular.or(by_name.then_some(Kind::Agent)).or(kinds.first().copied())
}

fn named_kind(word: &str) -> Option<Kind> {
    Some(match word {
        "invoke_workflow" | "invoke_graph" | "invoke_swarm" => Kind::Team,
        "agent" | "invoke_agent" => Kind::Agent,
        "llm"
        | "chat"
        | "chat_model"
        | "generation"
        | "call_llm"
        | "generate_content"
        | "text_completion"
        | "completion"
        | "chat.completions"
        | "chat.streaming_completions" => Kind::Call,
        "tool" | "execute_tool" => Kind::Tool,
        "" | "unknown" | "span" | "internal" | "client" => return None,
        _ => Kind::Other,
    })
}

/// A sign of each instrumentation, in an attribute's key or the span's origin, and the setting that
/// makes it log text. Frameworks come before the conventions that they use.
const TEXT_SETTINGS: [(&str, &str); 13] = [
    (
        "openai agents export",
        "The OpenAI Agents SDK's own export leaves the text out of response spans. Trace with \
         openinference-instrumentation-openai-agents, or call \
         set_default_openai_api(\"chat_completions\"); with either, keep \
         trace_include_sensitive_data (OPENAI_AGENTS_TRACE_INCLUDE_SENSITIVE_DATA) on.",
    ),
    (
        "gcp.vertex.agent",
        "For Google ADK, set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY and \
         OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental.",
    ),
    ("pydantic", "For Pydantic AI, instrument with InstrumentationSettings(include_content=True)."),
    (
        "autogen",
        "AutoGen's own spans hold no prompts. Trace with \
         openinference-instrumentation-autogen-agentchat, or give the chat's history.",
    ),
    ("agent_framework", "For Microsoft Agent Framework, set ENABLE_SENSITIVE_DATA=true."),
    (
        "semantic_kernel",
        "For Semantic Kernel, set \
         SEMANTICKERNEL_EXPERIMENTAL_GENAI_ENABLE_OTEL_DIAGNOSTICS_SENSITIVE=true, and give the log \
         records beside the spans.",
    ),
    (
        "strands",
        "For Strands, export the spans with their events, and take gen_ai_unredacted_attributes out of \
         OTEL_SEMCONV_STABILITY_OPT_IN.",
    ),
    ("ai.operationId", "For the Vercel AI SDK, leave recordInputs and recordOutputs on."),
    ("traceloop", "For OpenLLMetry, set TRACELOOP_TRACE_CONTENT=true."),
    (
        "openinference",
        "For OpenInference, unset OPENINFERENCE_HIDE_INPUTS, OPENINFERENCE_HIDE_OUTPUTS and the \
         other OPENINFERENCE_HIDE_ settings.",
    ),
    (
        "langsmith",
        "For LangSmith, unset LANGSMITH_HIDE_INPUTS and LANGSMITH_HIDE_OUTPUTS, and export the runs \
         with their inputs and outputs.",
    ),
    (
        "langfuse",
        "For Langfuse, leave capture_input and capture_output on, set no mask, and export the \
         observations with their input and output.",
    ),
    (
        "mlflow",
        "For MLflow, turn on autolog() for the model's library, with no span processor that masks text.",
    ),
];

const GENERAL_SETTING: &str = "Set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY and \
    OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental, or set the first to true and give the \
    log records beside the spans.";

/// The most particular instrumentation seen so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Instrumentation(Option<usize>);

impl Instrumentation {
    pub fn notice(&mut self, record: &Record) {
        let is_there = |(sign, _): &(&str, &str)| {
            record.origin.contains(sign)
                || record.under(sign).next().is_some()
                || record.text(&["gen_ai.system"]).starts_with(sign)
        };
        // OpenInference's own scopes name the framework, whose settings are then beside the point.
        let only = record.origin.starts_with("openinference").then_some("openinference");
        let better = &TEXT_SETTINGS[..self.0.unwrap_or(TEXT_SETTINGS.len())];
        let found =
            better.iter().position(|row| only.is_none_or(|sign| sign == row.0) && is_there(row));
        self.0 = found.or(self.0);
    }

    pub fn text_setting(self) -> &'static str {
        self.0.map_or(GENERAL_SETTING, |row| TEXT_SETTINGS[row].1)
    }
}
