//! Packs the recordings, so that the command runs presets and old links when installed alone.

use std::path::Path;
use std::{env, fs, io};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

const FOLDER: &str = "../../public/recordings";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={FOLDER}");
    let archive = Path::new(&env::var("OUT_DIR")?).join("recordings.zip");
    let mut archive = ZipWriter::new(fs::File::create(archive)?);
    for entry in fs::read_dir(FOLDER)? {
        let entry = entry?;
        archive.start_file(entry.file_name().to_string_lossy(), SimpleFileOptions::default())?;
        io::copy(&mut fs::File::open(entry.path())?, &mut archive)?;
    }
    Ok(archive.finish().map(drop)?)
}
