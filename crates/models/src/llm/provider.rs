//! The providers, and what differs between them.

use serde::{Deserialize, Serialize};

use super::dialects::{Anthropic, Dialect, Gemini, OpenAi};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    OpenAi,
    Azure,
    Anthropic,
    Gemini,
    OpenRouter,
    Ollama,
    LlamaCpp,
    LmStudio,
    Vllm,
    /// Any other server with OpenAI's chat route.
    Compatible,
}

/// Each provider with its name, title and usual address.
const PROVIDERS: [(Provider, &str, &str, &str); 10] = [
    (Provider::OpenAi, "openai", "OpenAI", "https://api.openai.com/v1"),
    (Provider::Azure, "azure", "Azure OpenAI", "https://RESOURCE.openai.azure.com/openai/v1"),
    (Provider::Anthropic, "anthropic", "Anthropic", "https://api.anthropic.com/v1"),
    (Provider::Gemini, "gemini", "Gemini", "https://generativelanguage.googleapis.com/v1beta"),
    (Provider::OpenRouter, "openrouter", "OpenRouter", "https://openrouter.ai/api/v1"),
    (Provider::Ollama, "ollama", "Ollama", "http://localhost:11434/v1"),
    (Provider::LlamaCpp, "llamacpp", "llama.cpp", "http://localhost:8080/v1"),
    (Provider::LmStudio, "lmstudio", "LM Studio", "http://localhost:1234/v1"),
    (Provider::Vllm, "vllm", "vLLM", "http://localhost:8000/v1"),
    (Provider::Compatible, "compatible", "Any compatible address", "https://HOST/v1"),
];

impl Provider {
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        PROVIDERS.iter().map(|row| row.0)
    }

    pub fn name(self) -> &'static str {
        PROVIDERS[self as usize].1
    }

    pub fn title(self) -> &'static str {
        PROVIDERS[self as usize].2
    }

    /// With capitals where the user must fill something in.
    pub fn example_address(self) -> &'static str {
        PROVIDERS[self as usize].3
    }

    /// Nothing where each user has an address of their own.
    pub fn usual_address(self) -> Option<&'static str> {
        (![Self::Azure, Self::Compatible].contains(&self)).then(|| self.example_address())
    }

    /// A guess from the host and port.
    pub fn of_address(base_url: &str) -> Self {
        let host =
            |url: &str| url.split('/').nth(2).unwrap_or_default().replace("127.0.0.1", "localhost");
        let given = host(base_url);
        let usual =
            Self::all().find(|one| one.usual_address().is_some_and(|url| host(url) == given));
        match usual {
            Some(Self::Gemini) if base_url.ends_with("/openai") => Self::Compatible,
            None if given.ends_with(".openai.azure.com") => Self::Azure,
            usual => usual.unwrap_or(Self::Compatible),
        }
    }

    pub(super) fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::Anthropic => &Anthropic,
            Self::Gemini => &Gemini,
            Self::OpenAi | Self::Azure => &OpenAi { cap: "max_completion_tokens" },
            // Ollama ignores the newer name, and would then write with no cap.
            _ => &OpenAi { cap: "max_tokens" },
        }
    }

    pub(super) fn when_down(self) -> &'static str {
        match self {
            Self::Ollama => "start it with `ollama serve`",
            Self::LlamaCpp => "start it with `llama-server -m FILE`",
            Self::LmStudio => "start it with `lms server start --cors`",
            Self::Vllm => "start it with `vllm serve MODEL`",
            _ => "check the address and your network",
        }
    }

    /// For a server that is up, but whose answers the page may not read.
    pub(super) fn when_blocked(self, origin: &str) -> String {
        match self {
            Self::Ollama => format!("restart it with OLLAMA_ORIGINS={origin}"),
            Self::LlamaCpp => format!("restart it with --cors-origins {origin}"),
            Self::LmStudio => "turn on Enable CORS in its server settings".into(),
            Self::Vllm => format!("restart it with --allowed-origins '[\"{origin}\"]'"),
            Self::OpenAi => "that is how OpenAI answers a wrong key, so check the key".into(),
            _ => format!("have it allow {origin}, with no redirect, or use the masquerade command"),
        }
    }

    pub(super) fn when_not_found(self) -> &'static str {
        match self {
            Self::Ollama => "fetch the model with `ollama pull`, and end the address in /v1",
            Self::Azure => {
                "the model must be a deployment's name, and the address end in /openai/v1"
            }
            Self::Gemini => "check the model's name, and end the address in /v1beta",
            _ => "check the model's name; most addresses end in /v1",
        }
    }
}
