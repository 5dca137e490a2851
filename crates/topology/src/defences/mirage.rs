//! MIRAGE (He et al., arXiv 2609.37567), and its halves.

use async_trait::async_trait;
use masquerade_core::Result;

use super::cleared;
use super::defence::{About, Defence, Draft, Run, Shows};
use super::options::VeilOptions;
use super::rewriting::{self, Plan};

pub(super) const MIRAGE: (About, Mirage) = variant(
    "mirage",
    "MIRAGE",
    WHOLE,
    "Rewords each output, and plants evidence for one decoy wiring.",
);

pub(super) const REDRAW: (About, Mirage) = variant(
    "redraw",
    "MIRAGE, redrawn",
    Mirage { redraws: true, ..WHOLE },
    "MIRAGE with a new decoy for each query.",
);

pub(super) const EVIDENCE_ONLY: (About, Mirage) = variant(
    "evidence-only",
    "Evidence only",
    Mirage { rewords: false, ..WHOLE },
    "MIRAGE without its rewording.",
);

pub(super) const PARAPHRASES_ONLY: (About, Mirage) = variant(
    "paraphrases-only",
    "Rewording only",
    Mirage { plants: false, ..WHOLE },
    "MIRAGE without its planted evidence.",
);

const WHOLE: Mirage = Mirage { rewords: true, plants: true, redraws: false };

pub(super) struct Mirage {
    rewords: bool,
    plants: bool,
    redraws: bool,
}

const fn variant(
    name: &'static str,
    title: &'static str,
    method: Mirage,
    description: &'static str,
) -> (About, Mirage) {
    let mut about = About::new(name, title, Shows::OwnWords, description);
    (about.needs_wiring, about.plants_evidence) = (true, method.plants);
    if method.rewords {
        about.paraphrases = |options| options.paraphrases;
    }
    (about, method)
}

#[async_trait(?Send)]
impl Defence for Mirage {
    async fn defend<'a>(&self, run: Run<'a>) -> Result<Draft<'a>> {
        let (case, options) = (run.case, run.mirage);
        let plan = Plan {
            decoy: run.decoy_unlike_the_team(if self.redraws { case.draw } else { case.team })?,
            paraphrases: if self.rewords && options.obfuscation { options.paraphrases } else { 0 },
            plants_evidence: self.plants && options.evidence,
            veil: VeilOptions::NONE,
            answers: !options.pin_answer,
        };
        match run.target.clearance(case) {
            Some(clearance) => cleared::mirage(run, plan, clearance).await,
            None => rewriting::draft(run, plan).await,
        }
    }
}
