//! The names that LangGraph gives the nodes inside a single agent.

const MODELS: [&str; 4] = ["model", "agent", "model_request", "call_model"];
const HELPERS: [&str; 5] =
    ["tools", "tool_node", "pre_model_hook", "post_model_hook", "generate_structured_response"];
/// A middleware's node is its name, a dot and one of these.
const HOOKS: [&str; 4] = ["before_agent", "before_model", "after_model", "after_agent"];

pub(crate) fn is_model_node(node: &str) -> bool {
    MODELS.contains(&node)
}

pub(crate) fn is_agent_part(node: &str) -> bool {
    let is_hook = node.rsplit_once('.').is_some_and(|(_, hook)| HOOKS.contains(&hook));
    is_hook || is_model_node(node) || HELPERS.contains(&node)
}
