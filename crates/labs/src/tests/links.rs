//! An experiment in a link.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use masquerade_core::{Agent, Key, Wiring};
use masquerade_experiment::{read_link, write_link};
use masquerade_models::testing::source;
use masquerade_topology::Experiment;

fn refusal(link: &str) -> String {
    read_link::<Experiment>(link).unwrap_err().to_string()
}

#[test]
fn a_large_team_survives_the_trip() {
    let mut experiment = Experiment::new(source());
    let prompt = |agent: usize| {
        (0..31).map(|n| format!("{}é", Key::of(format!("{agent}/{n}")))).collect::<String>()
    };
    experiment.team.agents = (0..30).map(|n| Agent::new(&format!("<{n}>"), &prompt(n))).collect();
    (experiment.defence.lambda, experiment.seed) = (0.1 + 0.2, u64::MAX);
    let link = format!("https://host.example/team/lab/#{}).", write_link(&experiment).unwrap());
    assert_eq!(read_link::<Experiment>(&link).unwrap(), experiment);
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
        refusal(&format!("v1.{}", BASE64_URL_SAFE_NO_PAD.encode(bomb))).contains("limit of 2 MB")
    );
    assert!(refusal("#v2.abc").contains("format version 2"));
    assert!(refusal("https://host.example/").contains("holds no experiment"));

    let mut cyclic = Experiment::new(source());
    cyclic.team.wiring = Wiring::Edges(vec![(0, 1), (1, 0)]);
    assert!(refusal(&write_link(&cyclic).unwrap()).contains("cycle: Treasurer → Medic"));
}
