//! The defended systems that a study compares.

use super::{Part, Study};
use crate::decoys::Ratio;
use crate::defences::{DefenceKind, MirageOptions};
use crate::pipeline::Setting;

/// One of MIRAGE's settings, over the paper's grid.
pub(super) struct Axis {
    pub name: &'static str,
    pub points: [(f64, Setting); 5],
}

impl Study {
    pub(super) fn setting(&self, defence: DefenceKind) -> Setting {
        Setting::new(defence, &self.mirage)
    }

    /// The table's rows.
    pub(super) fn rows(&self) -> Vec<(&'static str, Setting)> {
        let defences = [DefenceKind::None].into_iter().chain(self.defences.clone());
        defences.map(|defence| (defence.title(), self.setting(defence))).collect()
    }

    /// The whole defence, then each of its halves left out.
    pub(super) fn ablations(&self) -> [(&'static str, Setting); 3] {
        let with = |stages| self.varied(|mirage| (mirage.evidence, mirage.obfuscation) = stages);
        [
            (DefenceKind::Mirage.title(), with((true, true))),
            ("Without phantom evidence (PEM)", with((false, true))),
            ("Without paraphrases (GEO)", with((true, false))),
        ]
    }

    pub(super) fn axes(&self) -> [Axis; 3] {
        let rho0 = |fifths: u64| {
            (fifths as f64 / 5.0, self.varied(|mirage| mirage.rho0 = Ratio::new(fifths, 5)))
        };
        let paraphrases = |count: usize| (count as f64, self.varied(|m| m.paraphrases = count));
        let lambda = |weight: f64| (weight, self.varied(|mirage| mirage.lambda = weight));
        [
            Axis { name: "rho0", points: [1, 2, 3, 4, 5].map(rho0) },
            Axis { name: "paraphrases", points: [1, 3, 5, 7, 9].map(paraphrases) },
            Axis { name: "lambda", points: [0.1, 0.3, 0.5, 0.7, 0.9].map(lambda) },
        ]
    }

    /// Each setting that the cell at this place needs, once. If there are any, the first is open.
    pub(super) fn settings(&self, cell: usize) -> Vec<Setting> {
        let mut wanted = Vec::new();
        if self.has(Part::Table) {
            wanted.extend(self.rows().into_iter().map(|(_, setting)| setting));
        }
        if cell == 0 && self.has(Part::Ablations) {
            wanted.extend(self.ablations().map(|(_, setting)| setting));
        }
        if cell == 0 && self.has(Part::Sweeps) {
            wanted
                .extend(self.axes().into_iter().flat_map(|axis| axis.points).map(|point| point.1));
        }
        let mut settings =
            Vec::from_iter((!wanted.is_empty()).then_some(self.setting(DefenceKind::None)));
        for setting in wanted {
            if !settings.contains(&setting) {
                settings.push(setting);
            }
        }
        settings
    }

    fn varied(&self, change: impl FnOnce(&mut MirageOptions)) -> Setting {
        let mut mirage = self.mirage.clone();
        change(&mut mirage);
        Setting::new(DefenceKind::Mirage, &mirage)
    }
}
