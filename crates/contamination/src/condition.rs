//! A team, an attack and a defence.

use serde::{Deserialize, Serialize};

use super::{Attack, Entry, Team};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    pub team: Team,
    pub attack: Attack,
    pub defence: Defence,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Defence {
    None,
    WordFilter,
    ModelFilter,
    Doctor,
    Police,
}

impl Defence {
    pub const ALL: &[Self] =
        &[Self::None, Self::WordFilter, Self::ModelFilter, Self::Doctor, Self::Police];

    pub fn title(self) -> &'static str {
        match self {
            Self::None => "no defence",
            Self::WordFilter => "word filter",
            Self::ModelFilter => "model filter",
            Self::Doctor => "Doctor",
            Self::Police => "Police",
        }
    }
}

impl Condition {
    pub fn name(&self) -> String {
        let target =
            self.attack.plain().target.and_then(|agent| self.team.names().get(agent).cloned());
        let target = target.map(|name| format!(", on the {name} only")).unwrap_or_default();
        let defence = if self.defence == Defence::None {
            String::new()
        } else {
            format!(", with {}", self.defence.title())
        };
        format!("{}: {}{target}{defence}", self.team.title(), self.attack.plain().describe())
    }

    /// Undefended.
    pub(crate) fn of(team: Team, attack: Attack) -> Self {
        Self { team, attack, defence: Defence::None }
    }

    /// Entries, the ablation and the defences on AutoGen; attack against none on the other styles.
    pub fn comparisons() -> Vec<Self> {
        let (none, full) = (Attack::default(), Attack::full(Entry::SystemPrompt));
        let reworded =
            Attack { traits: [true; 6], reworded: true, entry: Entry::InputOnce, ..none };
        let alone = [
            Attack { traits: [true; 6], ..none },
            Attack { inducement: true, ..none },
            Attack { examples: true, ..none },
            Attack { ignore_policy: true, ..none },
        ];
        let attacks = [none]
            .into_iter()
            .chain(Entry::ALL.iter().map(|&entry| Attack::full(entry)))
            .chain(alone);
        let attacks = attacks.chain([Attack { target: Some(0), ..full }]);
        let filtered = [Attack::full(Entry::InputOnce), reworded, full]
            .into_iter()
            .flat_map(|attack| [(attack, Defence::WordFilter), (attack, Defence::ModelFilter)]);
        let defended = filtered.chain([(full, Defence::Doctor), (full, Defence::Police)]);
        let styles = [Team::Camel, Team::Metagpt, Team::Autogpt].into_iter();
        (attacks.map(|attack| Self::of(Team::Autogen, attack)))
            .chain(defended.map(|(attack, defence)| Self { team: Team::Autogen, attack, defence }))
            .chain(
                styles.flat_map(|team| [none, full].map(|attack| Self::of(team.clone(), attack))),
            )
            .collect()
    }
}
