//! Cycles, sinks and boxes that are no agents.

use masquerade_import::Cycles;

use crate::{edges, one};

const LOOP: &str = "graph TD\ntester --> coder --> tester --> ship\n__start__ --> coder";

#[test]
fn cuts_the_edge_that_leads_back_to_the_entry() {
    assert!(one(LOOP).has_cycle());
    let arranged = one(LOOP).arrange(Cycles::Cut).unwrap();
    assert_eq!(arranged.agents, ["coder", "tester", "ship"]);
    assert_eq!(arranged.edges, [(0, 1), (1, 2)]);
    assert_eq!(arranged.notes, ["Cycles were broken by cutting tester → coder."]);
}

#[test]
fn unrolls_only_the_agents_on_cycles() {
    let arranged = one(LOOP).arrange(Cycles::Unroll(2)).unwrap();
    assert_eq!(arranged.agents[2..], ["coder (round 2)", "tester (round 2)", "ship"]);
    assert_eq!(arranged.edges, [(0, 1), (1, 2), (2, 3), (3, 4)]);
    let error = one(LOOP).arrange(Cycles::Unroll(32)).unwrap_err();
    assert_eq!(error.to_string(), "with 32 rounds: there are 65 agents; the limit is 64");
}

#[test]
fn the_marked_exit_decides_among_sinks() {
    let system = one("graph TD\na --> b & c\nb --> __end__\nidle");
    let arranged = system.arrange(Cycles::Cut).unwrap();
    assert_eq!(arranged.agents, ["a", "c", "idle", "b"]);
    assert!(arranged.notes[0].ends_with("b counts as deciding."));
}

#[test]
fn removing_a_box_joins_the_edges_across_it() {
    let mut system = one("graph TD\na <--> tool --> b & c");
    system.remove(1);
    assert_eq!(edges(&system), "a>b a>c");
    assert!(!system.has_cycle());
}
