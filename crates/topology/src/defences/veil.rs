//! Veil: MIRAGE, changed where an attacker who knows it finds a way in.

use async_trait::async_trait;
use masquerade_core::Result;

use super::cleared;
use super::defence::{About, Defence, Draft, Run, Shows};
use super::options::MirageOptions;
use super::rewriting::{self, Plan};

pub(super) const VEIL: (About, Veil) = {
    let (about, method) = variant(
        "veil",
        "Veil",
        |_| 0,
        "Keeps one sentence of each agent, and quotes along a decoy drawn blind. It asks no model.",
    );
    let on_logs =
        "Keeps one sentence of each agent’s own, with no name, id or quotation. It asks no model.";
    (About { on_logs: Some(on_logs), ..about }, method)
};

pub(super) const VEIL_ONCE: (About, Veil) =
    variant("veil-once", "Veil, one rewording", |_| 1, "Veil, on one rewording of each output.");

pub(super) const VEIL_MANY: (About, Veil) = variant(
    "veil-many",
    "Veil, M rewordings",
    |options| options.paraphrases,
    "Veil, on as many rewordings as MIRAGE has.",
);

pub(super) struct Veil {
    paraphrases: fn(&MirageOptions) -> usize,
}

const fn variant(
    name: &'static str,
    title: &'static str,
    paraphrases: fn(&MirageOptions) -> usize,
    description: &'static str,
) -> (About, Veil) {
    (
        About { paraphrases, ..About::new(name, title, Shows::OwnWords, description) },
        Veil { paraphrases },
    )
}

#[async_trait(?Send)]
impl Defence for Veil {
    async fn defend<'a>(&self, run: Run<'a>) -> Result<Draft<'a>> {
        let (paraphrases, veil) = ((self.paraphrases)(run.mirage), run.veil);
        if let Some(clearance) = run.target.clearance(run.case) {
            return cleared::veil(run, paraphrases, clearance).await;
        }
        let decoy = match veil.blind_decoy {
            true => run.blind_decoy(),
            false => run.decoy_unlike_the_team(run.case.team)?,
        };
        let plan = Plan { decoy, paraphrases, plants_evidence: !veil.quotes, veil, answers: false };
        rewriting::draft(run, plan).await
    }
}
