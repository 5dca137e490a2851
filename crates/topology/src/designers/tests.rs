//! Each designer, on made-up rewards with a known best team.

use futures::executor::block_on;
use masquerade_core::{Kit, assert_gradients_match, normalise};
use masquerade_embed::DIMENSIONS;

use super::*;

fn made_up_briefs(pool: Pool, count: usize) -> Vec<Brief> {
    let mut random = Random::new(0, "embeddings", 0);
    let mut embeddings = |rows: usize| {
        let row = |_| normalise((0..DIMENSIONS).map(|_| random.unit() - 0.5).collect());
        Matrix::from_rows(&(0..rows).map(row).collect::<Vec<_>>())
    };
    let agents = pool.roles(Kit::TODAY).unwrap();
    let roles = embeddings(agents.len() - 1);
    (0..count)
        .map(|_| Brief { pool, query: embeddings(1), roles: roles.clone(), agents: agents.clone() })
        .collect()
}

/// The mean reward of sampled teams, before and after training.
fn rewards(designer: Designer, runs: usize, reward: fn(&Design) -> f32) -> [f32; 2] {
    let briefs = made_up_briefs(Pool::Maths, 12);
    let oracle = async |trials: &[Trial]| Ok(trials.iter().map(|t| Some(reward(&t.1))).collect());
    let trained = block_on(designer.learn(&briefs, runs, 3, &oracle)).unwrap();
    let stored = Weights::new(designer, &trained, "none", [0, 0]).matrices().unwrap();
    [designer.untrained(3), stored].map(|weights| {
        let random = &mut Random::new(0, "check", 0);
        let draws = briefs.iter().cycle().take(240).map(|b| designer.sample(&weights, b, random));
        draws.map(|design| reward(&design)).sum::<f32>() / 240.0
    })
}

#[test]
fn g_designer_moves_toward_the_rewarded_graph() {
    let likeness = |design: &Design| {
        let agrees = |pair: &Edge| design.edges.contains(pair) == [(0, 2), (1, 3)].contains(pair);
        masquerade_core::forward_pairs(4).filter(agrees).count() as f32 / 6.0
    };
    let [before, after] = rewards(Designer::GDesigner, 800, likeness);
    assert!(before < 0.6 && after > 0.9, "{before} to {after}");
}

#[test]
fn g_designer_drops_edges_that_earn_nothing() {
    let briefs = made_up_briefs(Pool::Maths, 2);
    let oracle = async |trials: &[Trial]| Ok(vec![Some(1.0); trials.len()]);
    let weights = block_on(Designer::GDesigner.learn(&briefs, 400, 1, &oracle)).unwrap();
    let random = &mut Random::new(0, "check", 0);
    let edges = (0..50).map(|_| Designer::GDesigner.sample(&weights, &briefs[0], random).edges);
    assert!(edges.flatten().count() < 30);
}

#[test]
fn agp_learns_whom_to_drop_and_which_edge_to_keep() {
    let is_best =
        |design: &Design| f32::from(design.roles == [0, 1, 3, 4] && design.edges.contains(&(0, 3)));
    let [before, after] = rewards(Designer::Agp, 400, is_best);
    assert!(before < 0.5 && after > 0.8, "{before} to {after}");
}

#[test]
fn arg_designer_learns_the_size_the_role_and_the_shape() {
    let is_best = |design: &Design| {
        let edges = |edge| design.edges.contains(&edge);
        f32::from(
            design.roles.len() == 3 && design.roles[0] == 2 && edges((0, 2)) && !edges((1, 2)),
        )
    };
    let [before, after] = rewards(Designer::ArgDesigner, 1500, is_best);
    assert!(before < 0.02 && after > 0.2, "{before} to {after}");
}

#[test]
fn each_loss_matches_finite_differences() {
    let briefs = made_up_briefs(Pool::Maths, 1);
    let trial = |roles: &[usize]| (0, Design { roles: roles.into(), edges: vec![(0, 1), (0, 2)] });
    let (scorer, generator) = (Designer::Agp.untrained(1), Designer::ArgDesigner.untrained(1));
    assert_gradients_match(&scorer, |w| {
        g_designer::loss(w, &briefs, &[trial(&[0, 1, 2, 3])], &[0.5])
    });
    assert_gradients_match(&scorer, |w| agp::loss(w, &briefs, &[&trial(&[0, 2, 3, 4])]));
    assert_gradients_match(&generator, |w| arg::loss(w, &briefs, &[trial(&[4, 1, 1])]));
}

#[test]
fn shipped_designers_give_the_papers_sizes_and_everyone_feeds_the_last() {
    for (&pool, seats) in Pool::ALL.iter().zip([[7, 6], [5, 5], [6, 6]]) {
        let sizes = [seats[0]..=seats[0], seats[1]..=seats[1], 3..=seats[0]];
        for (&designer, sizes) in Designer::ALL.iter().zip(sizes) {
            let weights = Weights::shipped(designer, Kit::TODAY).unwrap().matrices().unwrap();
            assert_ne!(
                weights,
                Weights::new(designer, &designer.untrained(1), "", [0; 2]).matrices().unwrap()
            );
            for (index, brief) in made_up_briefs(pool, 10).iter().enumerate() {
                let design = designer.sample(&weights, brief, &mut Random::new(0, "", index));
                let Lineup { agents, edges } = design.lineup(&pool.roles(Kit::TODAY).unwrap());
                let names: Vec<_> = agents.iter().map(|agent| agent.name.as_str()).collect();
                assert!(
                    sizes.contains(&agents.len()) && masquerade_core::check_names(&names).is_ok()
                );
                assert!(
                    (0..agents.len() - 1).all(|from| edges.contains(&(from, agents.len() - 1)))
                );
            }
        }
    }
}

#[test]
fn damaged_weights_are_refused_by_name() {
    let file =
        serde_json::to_string(&Weights::shipped(Designer::Agp, Kit::TODAY).unwrap()).unwrap();
    let cases = [
        (file.replace("\"agp\"", "\"arg-designer\""), "not those of ARG-Designer"),
        (file.replace("\"version\":1", "\"version\":2"), "format version 2"),
        ("[]".into(), "not a designer's weights"),
    ];
    for (file, cause) in cases {
        let message = Weights::read(file.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
