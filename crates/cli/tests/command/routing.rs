//! `route` and `run routing`.

use serde_json::json;

use crate::support::{file, masquerade};

/// As a spreadsheet saves it.
fn outcomes(name: &str) -> String {
    let row = |n: usize| match n % 2 {
        0 => format!("{n};What is {n} times 7?;TRUE;FALSE;\r\n"),
        _ => format!(
            "{n};Which emperor ruled Rome in {n} AD?;{};TRUE;\r\n",
            if n == 1 { "" } else { "FALSE" }
        ),
    };
    file(
        name,
        format!(
            "\u{feff}ID;Question;Sums;History;Silent\r\n{}",
            (0..30).map(row).collect::<String>()
        ),
    )
}

#[test]
fn queries_go_to_their_experts_from_outcomes_or_from_the_exported_operator() {
    let queries =
        file("queries.txt", "What is 12 times 9?\r\n\r\nWho was the first Roman emperor?\r\n");
    let (outcomes, operator) = (outcomes("outcomes.csv"), file("operator.json", ""));
    for flags in [&[][..], &["--kernel"]] {
        let routed = masquerade(
            &[&["route", &outcomes, "--queries", &queries, "--export", &operator], flags].concat(),
        );
        assert_eq!(routed.json()["picks"], json!(["Sums", "History"]));
        assert!(routed.stderr.contains("Silent has no outcome"));
        assert_eq!(
            masquerade(&["route", &operator, "--queries", &queries]).json()["picks"],
            routed.json()["picks"]
        );
    }
    let doubtful = masquerade(&["route", &operator, "--queries", &queries, "--margin=2"]);
    assert_eq!(doubtful.json()["picks"], json!([null, null]));
}

#[test]
fn the_preset_measures_every_attack_on_every_router_with_no_model() {
    let report = masquerade(&["run", "routing"]).json();
    let attacks = report["attacks"].as_array().unwrap();
    assert_eq!((attacks.len(), &report["lacks_text_router"]), (6, &json!(false)));
    for row in attacks.iter().flat_map(|attack| attack["routers"].as_array().unwrap()) {
        assert!(row["success"]["interval"].is_array(), "{row}");
    }
    let antap = attacks[0]["routers"]
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["router"] == "antap")
        .unwrap();
    assert_eq!(antap["success"], antap["baseline"]);
}
