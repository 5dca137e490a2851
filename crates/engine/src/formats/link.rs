//! An experiment in a URL's fragment: `v1.` and then its JSON, in zlib and URL-safe base64.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::de::DeserializeOwned;

use super::{VERSION, check_version, json};
use crate::error::bad_input;
use crate::topology::Experiment;
use crate::topology::study::Study;
use crate::{Lab, Result, limits};

/// The fragment, without its `#`.
pub fn write_link(experiment: &Experiment) -> Result<String> {
    pack(json::to_json(experiment))
}

pub fn write_study_link(study: &Study) -> Result<String> {
    pack(json::to_json(study))
}

pub fn write_lab_link(experiment: &impl Lab) -> Result<String> {
    pack(json::to_json(experiment))
}

/// For a document that is not the engine's own, such as a lesson. It needs a `lab` field.
pub fn write_document_link(document: &impl serde::Serialize) -> Result<String> {
    pack(json::to_json(document))
}

pub fn read_document_link<T: DeserializeOwned>(link: &str) -> Result<T> {
    open(link, |_| Ok(()))
}

fn pack(json: String) -> Result<String> {
    if json.len() > limits::LINK_BYTES {
        return Err(bad_input!(
            "the experiment is over a link's limit of 2 MB; share a run file instead"
        ));
    }
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(json.as_bytes(), 6);
    Ok(format!("v{VERSION}.{}", BASE64_URL_SAFE_NO_PAD.encode(packed)))
}

/// Takes a whole URL, or only its fragment.
pub fn read_link(link: &str) -> Result<Experiment> {
    open(link, Experiment::validate)
}

pub fn read_study_link(link: &str) -> Result<Study> {
    open(link, Study::validate)
}

/// Which of the two readers a link is for; nothing if it is too damaged to say.
pub fn is_study_link(link: &str) -> Option<bool> {
    lab_of_link(link).map(|lab| lab == "study")
}

pub fn read_lab_link<T: Lab>(link: &str) -> Result<T> {
    open(link, T::validate)
}

/// `topology`, `study` or a [`Lab::NAME`]; nothing if the link is too damaged to say.
pub fn lab_of_link(link: &str) -> Option<String> {
    unpack(link).and_then(|json| super::lab_of(&json)).ok()
}

fn open<T: DeserializeOwned>(link: &str, validate: fn(&T) -> Result<()>) -> Result<T> {
    let read = || {
        let value = json::parse_line(&unpack(link)?)?;
        validate(&value).map(|()| value)
    };
    read().map_err(|error| error.within("the link cannot be opened"))
}

fn unpack(link: &str) -> Result<String> {
    let fragment = link.rsplit('#').next().unwrap_or(link).trim();
    let parts = fragment.strip_prefix('v').and_then(|rest| rest.split_once('.'));
    let parts = parts.and_then(|(version, payload)| Some((version.parse().ok()?, payload)));
    let (version, payload) =
        parts.ok_or_else(|| bad_input!("it holds no experiment after its #"))?;
    check_version(version)?;

    // Chat programs wrap lines and take in the punctuation that follows a link.
    let payload: String =
        payload.trim_end_matches(['.', ',', ')', '>', '!']).split_whitespace().collect();
    let damaged = || bad_input!("it was cut short or changed on the way; ask for the whole link");
    let packed = BASE64_URL_SAFE_NO_PAD.decode(payload).map_err(|_| damaged())?;
    let json =
        decompress_to_vec_zlib_with_limit(&packed, limits::LINK_BYTES).map_err(
            |error| match error.status {
                TINFLStatus::HasMoreOutput => {
                    bad_input!("it unpacks to more than the limit of 2 MB")
                }
                _ => damaged(),
            },
        )?;
    String::from_utf8(json).map_err(|_| damaged())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::key::Key;
    use crate::team::{Agent, Wiring};
    use crate::testing::source;

    fn refusal(link: &str) -> String {
        read_link(link).unwrap_err().to_string()
    }

    #[test]
    fn a_large_team_survives_the_trip() {
        let mut experiment = Experiment::new(source());
        let prompt = |agent: usize| {
            (0..31).map(|n| format!("{}é", Key::of(format!("{agent}/{n}")))).collect::<String>()
        };
        experiment.team.agents =
            (0..30).map(|n| Agent::new(&format!("<{n}>"), &prompt(n))).collect();
        (experiment.defence.lambda, experiment.seed) = (0.1 + 0.2, u64::MAX);
        let link = format!("https://host.example/team/lab/#{}).", write_link(&experiment).unwrap());
        assert_eq!(read_link(&link).unwrap(), experiment);
    }

    #[test]
    fn a_link_cut_anywhere_says_so() {
        let link = write_link(&Experiment::new(source())).unwrap();
        for length in 3..link.len() {
            assert!(refusal(&link[..length]).contains("cut short"), "{length}");
        }
    }

    #[test]
    fn names_other_faults() {
        let bomb = miniz_oxide::deflate::compress_to_vec_zlib(&vec![b' '; 3_000_000], 1);
        assert!(
            refusal(&format!("v1.{}", BASE64_URL_SAFE_NO_PAD.encode(bomb)))
                .contains("limit of 2 MB")
        );
        assert!(refusal("#v2.abc").contains("format version 2"));
        assert!(refusal("https://host.example/").contains("holds no experiment"));

        let mut cyclic = Experiment::new(source());
        cyclic.team.wiring = Wiring::Edges(vec![(0, 1), (1, 0)]);
        assert!(refusal(&write_link(&cyclic).unwrap()).contains("cycle: Treasurer → Medic"));
    }
}
