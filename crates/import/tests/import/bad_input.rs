//! Faults are named, and nothing panics.

use masquerade_import::Cycles;

use crate::{logs, read, teams};

#[test]
fn names_the_file_the_line_and_the_cause() {
    let crowd = format!("digraph {{ {} }}", (0..65).map(|n| format!("{n} ")).collect::<String>());
    let level = |n: usize| format!("k{}: &a{} [{}]\n", n + 1, n + 1, format!("*a{n},").repeat(9));
    let bomb = format!("k0: &a0 x\n{}", (0..12).map(level).collect::<String>());
    let cases = [
        ("graph TD\na --> b\nwhat is this".into(), "line 3: expected a link"),
        ("# T\n```mermaid\ngraph TD\na[x\n```".into(), "line 4: a closing `]`"),
        ("digraph {\na -> ;\n}".into(), "line 2: expected a name"),
        ("t:\n  agent: a\n  context: [gone]".into(), "line 1: the context of t names no task"),
        (logs::langgraph(1) + "{\"spans\": [\n", "line 2: the JSON stops"),
        (logs::langgraph(1) + "{\"x\": 1}\n", "line 2: this is not a known"),
        (crowd, "65 agents; the limit is 64"),
        (bomb, "aliases expand"),
        ("[".repeat(9999), "limit of 64"),
        (format!("a:\n {}", "- ".repeat(9999)), "limit of 64"),
        (format!("digraph {}", "{".repeat(9999)), "limit of 64"),
        (format!("<graphml>{}", "<a b='/>'>".repeat(9999)), "limit of 64"),
        (format!("graph TD\n{}", "subgraph s\n".repeat(9999)), "limit of 64"),
    ];
    for (file, cause) in cases {
        let message = read(&[("f", &file)]).unwrap_err().to_string();
        assert!(message.starts_with("f: ") && message.contains(cause), "{cause}: {message}");
    }
}

#[test]
fn cut_or_corrupted_files_never_panic() {
    let mut random = masquerade_core::Random::new(7, "noise", 0);
    let mut below = |bound| random.below(bound);
    let noise: Vec<_> = "\"'\\{}[]()<>|&*:;-.=@%#\n 0é😀".chars().collect();
    let log = logs::langgraph(1);
    for file in teams::CASES.iter().map(|case| case.0).chain([log.as_str()]) {
        for _ in 0..500 {
            let mut letters: Vec<_> = file.chars().collect();
            for _ in 0..=below(3) {
                let at = below(letters.len());
                match below(5) {
                    0 => letters.truncate(at + 1),
                    1 | 2 => letters.insert(at, noise[below(noise.len())]),
                    _ => letters[at] = noise[below(noise.len())],
                }
            }
            match read(&[("f", &String::from_iter(letters))]) {
                Ok(system) => {
                    let arranged = system.arrange(Cycles::Unroll(2)).unwrap();
                    assert!(arranged.agents.len() >= system.agents.len());
                    assert!(arranged.edges.iter().all(|(from, to)| from < to));
                }
                Err(error) => assert!(error.to_string().starts_with("f: ")),
            }
        }
    }
}
