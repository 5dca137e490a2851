//! `embed`, against vectors from the fp32 model.

use serde::Deserialize;

use crate::support::{fixture, read, with_input};

#[derive(Deserialize)]
struct Reference {
    text: String,
    vector: Vec<f64>,
}

fn embed(lines: &[&str]) -> Vec<Vec<f64>> {
    serde_json::from_value(with_input(&["embed"], &lines.join("\n")).json()).unwrap()
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

#[test]
fn vectors_match_the_fp32_model() {
    let references: Vec<Reference> =
        serde_json::from_str(&read(fixture("minilm-fp32.json"))).unwrap();
    let vectors =
        embed(&references.iter().map(|reference| reference.text.as_str()).collect::<Vec<_>>());
    let cosines: Vec<_> =
        vectors.iter().zip(&references).map(|(ours, fp32)| dot(ours, &fp32.vector)).collect();
    assert!(cosines.iter().sum::<f64>() / references.len() as f64 >= 0.98, "{cosines:?}");
    assert!(cosines.iter().all(|&cosine| cosine > 0.95), "{cosines:?}");
    assert!(vectors.iter().all(|vector| (dot(vector, vector) - 1.0).abs() < 1e-5));
}

#[test]
fn a_vector_does_not_depend_on_its_neighbours_and_blank_lines_keep_their_place() {
    let together =
        embed(&["Something else entirely, and far longer than the rest.", "", "Rain is due."]);
    assert_eq!(together[2], embed(&["Rain is due."])[0]);
}

#[test]
fn a_text_of_one_word_in_many_pieces_has_a_vector() {
    let words = format!("xqzjvkw\n{}\n", "qz".repeat(50));
    assert_eq!(with_input(&["embed"], &words).json().as_array().unwrap().len(), 2);
}
