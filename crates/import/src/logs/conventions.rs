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

/// The attributes that one convention uses for each purpose.
pub(super) struct Convention {
    pub kind: &'static [&'static str],
    pub agent: &'static [&'static str],
    /// A list of messages, whole or spread over keys that go on with an index.
    pub prompt: &'static [&'static str],
    pub reply: &'static [&'static str],
    /// Whatever went into the span and came out.
    pub input: &'static [&'static str],
    pub output: &'static [&'static str],
    /// The start of the keys that hold LangChain's metadata.
    pub metadata: &'static [&'static str],
}

const NONE: Convention = Convention {
    kind: &[],
    agent: &[],
    prompt: &[],
    reply: &[],
    input: &[],
    output: &[],
    metadata: &[],
};

const OPENINFERENCE: Convention = Convention {
    kind: &["openinference.span.kind"],
    agent: &["graph.node.id", "agent.name"],
    prompt: &["llm.input_messages", "llm.prompts"],
    reply: &["llm.output_messages"],
    input: &["input.value"],
    output: &["output.value"],
    metadata: &["metadata."],
};

const GEN_AI: Convention = Convention {
    kind: &["gen_ai.operation.name"],
    agent: &["gen_ai.agent.name"],
    prompt: &["gen_ai.input.messages", "gen_ai.prompt"],
    reply: &["gen_ai.output.messages", "gen_ai.completion"],
    ..NONE
};

const OPENLLMETRY: Convention = Convention {
    kind: &["traceloop.span.kind", "llm.request.type"],
    input: &["traceloop.entity.input"],
    output: &["traceloop.entity.output"],
    metadata: &["traceloop.association.properties."],
    ..NONE
};

const LANGFUSE: Convention = Convention {
    kind: &["langfuse.observation.type"],
    input: &["langfuse.observation.input", "langfuse.trace.input"],
    output: &["langfuse.observation.output", "langfuse.trace.output"],
    metadata: &["langfuse.observation.metadata."],
    ..NONE
};

const LANGSMITH: Convention =
    Convention { kind: &["langsmith.span.kind"], metadata: &["langsmith.metadata."], ..NONE };

const MLFLOW: Convention = Convention {
    kind: &["mlflow.spanType"],
    input: &["mlflow.spanInputs"],
    output: &["mlflow.spanOutputs"],
    ..NONE
};

const GOOGLE_ADK: Convention = Convention {
    prompt: &["gcp.vertex.agent.llm_request"],
    reply: &["gcp.vertex.agent.llm_response"],
    ..NONE
};

const PYDANTIC_AI: Convention =
    Convention { agent: &["agent_name"], output: &["final_result"], ..NONE };

const VERCEL_AI: Convention = Convention {
    agent: &["ai.telemetry.functionId"],
    prompt: &["ai.prompt.messages"],
    reply: &["ai.response.text", "ai.response.object"],
    ..NONE
};

const ANY_AGENT: Convention = Convention { output: &["gen_ai.output"], ..NONE };

/// `span.kind` is for containers that keep the kind outside the attributes.
const CONTAINER: Convention = Convention { kind: &["span.kind"], ..NONE };

const ALL: [Convention; 11] = [
    GEN_AI,
    OPENINFERENCE,
    OPENLLMETRY,
    LANGFUSE,
    LANGSMITH,
    MLFLOW,
    GOOGLE_ADK,
    PYDANTIC_AI,
    VERCEL_AI,
    ANY_AGENT,
    CONTAINER,
];

/// Every convention's keys for one purpose, as a span may follow several.
pub(super) fn keys(
    purpose: fn(&Convention) -> &'static [&'static str],
) -> impl Iterator<Item = &'static str> {
    ALL.iter().flat_map(purpose).copied()
}

/// `None` if the span does not say.
pub(super) fn kind(record: &Record) -> Option<Kind> {
    if record.has("team_id") || record.has("crew_agents") {
        return Some(Kind::Team);
    }
    // BeeAI gives each of one agent's events a span, and calls them all agents.
    if record.text(&["target"]).starts_with("agent.") {
        return Some(Kind::Other);
    }
    let by_name = ["invoke_agent ", "agent_run [", "agent run"]
        .iter()
        .any(|start| record.name.starts_with(start));
    let by_name = by_name || record.name.strip_suffix(" run") == Some(record.text(&["agent_name"]));
    let said = keys(|convention| convention.kind).map(|key| record.text(&[key]).to_lowercase());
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
