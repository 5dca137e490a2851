//! The guard's network side. What may enter and leave is decided in `masquerade_guard`.

mod answering;
mod caller;
mod keys;
mod server;
mod upstream;

pub use answering::{Answering, Guard};
pub use caller::Caller;
pub use keys::Keys;
pub use server::serve;
pub use upstream::Upstream;
