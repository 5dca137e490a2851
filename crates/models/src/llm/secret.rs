//! Text that must reach no link, file or log.

/// A key, or an address that may hold one. It cannot be printed:
///
/// ```compile_fail,E0277
/// format!("{:?}", crate::llm::Secret::new("key"));
/// ```
///
/// Nor serialised:
///
/// ```compile_fail,E0277
/// serde_json::to_string(&crate::llm::Secret::new("key"));
/// ```
#[derive(Clone, Default, PartialEq)]
pub struct Secret(String);

impl Secret {
    pub fn new(text: &str) -> Self {
        Self(text.trim().into())
    }

    /// For the few places that must hand it on.
    pub fn reveal(&self) -> &str {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
