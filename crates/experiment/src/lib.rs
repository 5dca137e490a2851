//! What every lab shares: one trait, one link, one run file and the recordings.

mod lab;
mod library;
mod link;
mod migration;
mod provenance;
mod recording;
mod run_file;

pub use lab::{Finished, Lab, Preset};
pub use library::Library;
pub use link::{lab_of_link, read_document_link, read_link, write_document_link, write_link};
pub use provenance::Provenance;
pub use recording::{Catalogue, Coverage, Recording};
pub use run_file::RunFile;
