//! A link as it stands, and any JSON packed into one.

#![no_main]

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use masquerade_engine::Lab;
use masquerade_engine::contamination::Contamination;
use masquerade_engine::formats::{
    read_lab_link, read_link, read_study_link, write_lab_link, write_link,
};
use masquerade_engine::routing::Routing;
use masquerade_engine::topology::frontier::Frontier;

fn open_lab<T: Lab>(link: &str) {
    if let Ok(experiment) = read_lab_link::<T>(link) {
        experiment.most_calls();
        assert!(
            write_lab_link(&experiment).and_then(|link| read_lab_link(&link)) == Ok(experiment)
        );
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = read_link(&String::from_utf8_lossy(bytes));
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(bytes, 0);
    let link = format!("v1.{}", BASE64_URL_SAFE_NO_PAD.encode(packed));
    if let Ok(experiment) = read_link(&link) {
        experiment.most_calls();
        assert_eq!(write_link(&experiment).and_then(|link| read_link(&link)), Ok(experiment));
    }
    let _ = read_study_link(&link).map(|study| study.most_calls());
    open_lab::<Frontier>(&link);
    open_lab::<Routing>(&link);
    open_lab::<Contamination>(&link);
});
