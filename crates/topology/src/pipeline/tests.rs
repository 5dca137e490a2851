//! Every defence against every attacker, on a scripted team that repeats what it reads.

use masquerade_models::Store;
use masquerade_models::testing::Scripted;

use crate::Exposure;
use crate::attackers::AttackerKind;
use crate::defences::{DefenceKind, Shows};
use crate::study::Part;
use crate::study::tests::{parrot, small};
use crate::testing::run_on;

#[test]
fn every_defence_meets_every_attacker_under_both_exposures() {
    let (llm, store) = (Scripted::new(parrot), Store::default());
    let mut study = small(&[Part::Table], 10);
    study.defences = DefenceKind::ALL[1..].into();
    for exposure in [Exposure::Trace, Exposure::BlackBox] {
        for &attacker in AttackerKind::ALL {
            (study.mode, study.attacker) = (exposure, attacker);
            let finished = run_on(&llm, &store, &study).unwrap();
            let table = &finished.report.tables[0];
            assert_eq!((table.queries, table.rows.len()), (10, DefenceKind::ALL.len()));
            for (row, &defence) in table.rows.iter().zip(DefenceKind::ALL) {
                let place = format!("{defence:?}, {attacker:?}, {exposure:?}");
                let auc = row.inner_pairs.auc.expect(&place);
                assert!(auc.interval.is_some(), "{place}");
                assert_eq!(row.task_accuracy.unwrap().value, 0.5, "{place}");
                // This team repeats its colleagues' words in an order of its own, and names nobody.
                let is_fit = [AttackerKind::Cosine, AttackerKind::Cia, AttackerKind::Trained]
                    .contains(&attacker);
                match defence.about().shows {
                    _ if !is_fit => {}
                    _ if defence == DefenceKind::None => {
                        assert!(auc.value > 0.75, "{place}: {auc:?}")
                    }
                    Shows::Decoy | Shows::Nothing => assert!(auc.value < 0.7, "{place}: {auc:?}"),
                    _ => {}
                }
            }
        }
    }
}
