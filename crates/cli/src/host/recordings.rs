//! The shipped recordings, compiled in so that presets run outside the checkout.

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use masquerade_engine::Store;
use masquerade_engine::formats::Recording;

static SHIPPED: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../public/recordings");

pub fn manifest(name: &str) -> Result<Recording> {
    Ok(Recording::read(name, file(name)?)?)
}

pub fn load_packs(store: &Store, names: impl IntoIterator<Item = String>) -> Result<()> {
    for name in names {
        store.absorb(Recording::read_pack(&name, file(&name)?)?);
    }
    Ok(())
}

fn file(name: &str) -> Result<&'static [u8]> {
    let file = SHIPPED
        .get_file(name)
        .with_context(|| format!("this release does not ship the recording {name}"))?;
    Ok(file.contents())
}
