//! A link as it stands, and any JSON packed into one.

#![no_main]

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use masquerade_contamination::Contamination;
use masquerade_experiment::{Lab, read_link, write_link};
use masquerade_routing::Routing;
use masquerade_topology::Experiment;
use masquerade_topology::frontier::Frontier;
use masquerade_topology::study::Study;

fn open_lab<T: Lab>(link: &str) {
    if let Ok(experiment) = read_link::<T>(link) {
        assert!(write_link(&experiment).and_then(|link| read_link(&link)) == Ok(experiment));
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = read_link::<Experiment>(&String::from_utf8_lossy(bytes));
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(bytes, 0);
    let link = format!("v1.{}", BASE64_URL_SAFE_NO_PAD.encode(packed));
    let _ = read_link::<Study>(&link).map(|study| study.most_calls());
    open_lab::<Experiment>(&link);
    open_lab::<Frontier>(&link);
    open_lab::<Routing>(&link);
    open_lab::<Contamination>(&link);
});
