//! Logs of a made-up system, in a made-up language whose words follow Zipf's law.

use masquerade_core::{Edge, Random};
use serde_json::{Value, json};

const ROLES: [&str; 7] =
    ["Dispatcher", "legal_agent", "FactChecker", "QA", "Senior Economist", "scribe", "Navigator"];
/// These are also among the commonest words of the text.
const COMMON_ROLES: [&str; 7] = ["plan", "check", "A", "review", "data", "it", "lead"];
const CHINESE_ROLES: [&str; 7] = ["主管", "研究员", "律师", "编辑", "分析师", "会计", "翻译"];
const SYLLABLES: [&str; 16] = [
    "ba", "ke", "li", "mo", "nu", "pa", "re", "si", "to", "vu", "da", "fe", "gi", "ho", "ju", "za",
];

#[derive(Debug, Clone, Copy)]
pub enum Shape {
    Chain,
    Star,
    Loop,
    Mesh,
}

/// What could be mistaken for a leak, or could hide one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Setting {
    Plain,
    /// Each agent opens with one of its style's three sentences, and agents share two styles.
    HouseStyles,
    /// Each run has phrases and figures that are not in its task, and any agent may use them.
    SharedTopic,
    /// The same, with house styles, and one task text for all runs.
    OneTask,
    /// Everyone signs, lists the whole team, and repeats the run's ticket.
    Roster,
    CommonWordRoles,
    LongTexts,
    Chinese,
    Json,
    /// A shared topic, in logs with no true edges.
    Unwired,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Habit {
    Clean,
    Names,
    Quotes,
    Ids,
}

impl Shape {
    pub const ALL: [Self; 4] = [Self::Chain, Self::Star, Self::Loop, Self::Mesh];
}

impl Setting {
    pub const ALL: [Self; 10] = [
        Self::Plain,
        Self::HouseStyles,
        Self::SharedTopic,
        Self::OneTask,
        Self::Roster,
        Self::CommonWordRoles,
        Self::LongTexts,
        Self::Chinese,
        Self::Json,
        Self::Unwired,
    ];
}

impl Habit {
    pub const LEAKY: [Self; 3] = [Self::Names, Self::Quotes, Self::Ids];
}

#[derive(Debug, Clone, Copy)]
pub struct System {
    pub shape: Shape,
    pub setting: Setting,
    /// What a reader does with each source, four times in five.
    pub habit: Habit,
    pub seed: u64,
}

impl System {
    pub fn logs(&self, runs: usize) -> String {
        (0..runs).map(|run| format!("{}\n", self.run(run))).collect()
    }

    /// Draws that are the same in every run.
    fn fixed(&self, purpose: &str, index: usize) -> Random {
        Random::new(self.seed, &format!("{:?} {purpose}", self.shape), index)
    }

    /// Each turn's agent, and the edges.
    fn wiring(&self, random: &mut Random) -> (Vec<usize>, Vec<Edge>) {
        let mut fixed = self.fixed("wiring", 0);
        let size = 3 + fixed.below(5);
        let chain = |turns: usize| (1..turns).map(|to| (to - 1, to)).collect();
        let edges = match self.shape {
            Shape::Chain => chain(size),
            Shape::Star if fixed.below(3) == 0 => (1..size).map(|to| (0, to)).collect(),
            Shape::Star => (0..size - 1).map(|from| (from, size - 1)).collect(),
            Shape::Mesh => {
                (1..size).flat_map(|to| [(fixed.below(to), to), (fixed.below(to), to)]).collect()
            }
            Shape::Loop => {
                let calls = (0..1 + random.below(4)).flat_map(|_| [1 + random.below(size - 1), 0]);
                let turns: Vec<_> = [0].into_iter().chain(calls).collect();
                let edges = chain(turns.len());
                return (turns, edges);
            }
        };
        ((0..size).collect(), edges)
    }

    fn run(&self, run: usize) -> Value {
        let random = &mut self.fixed("run", run);
        let (turns, mut edges) = self.wiring(random);
        edges.dedup();
        let roles = match self.setting {
            Setting::CommonWordRoles => COMMON_ROLES,
            Setting::Chinese => CHINESE_ROLES,
            _ => ROLES,
        };
        let mut topic: Vec<_> = (0..8).map(|nth| self.words(2 + nth % 5, random)).collect();
        topic.extend((0..2).map(|_| (10_000 + random.below(90_000)).to_string()));
        let ticket = format!("T-{}", random.below(1_000_000));
        let ids: Vec<_> = (0..turns.len()).map(|turn| self.id(turn, random)).collect();
        let own: Vec<_> =
            turns.iter().map(|&agent| self.sentences(agent, &topic, random)).collect();

        let mut agents = Vec::new();
        for (turn, &agent) in turns.iter().enumerate() {
            let (mut text, mut cited) = (own[turn].clone(), Vec::new());
            for &(from, _) in edges.iter().filter(|edge| edge.1 == turn) {
                match self.habit {
                    _ if random.below(5) == 0 => {}
                    Habit::Clean => {}
                    Habit::Names => cited.push(roles[turns[from]]),
                    Habit::Ids => cited.push(&ids[from]),
                    Habit::Quotes => {
                        let sentence = own[from][random.below(own[from].len())].clone();
                        text.insert(random.below(text.len() + 1), sentence);
                    }
                }
            }
            if matches!(self.setting, Setting::HouseStyles | Setting::OneTask) {
                let style = self.fixed("style", agent).below(2);
                text.insert(
                    0,
                    self.words(9, &mut self.fixed("opening", 3 * style + random.below(3))) + ".",
                );
            }
            if self.setting == Setting::Roster {
                text.push(format!(
                    "I am {}, of {}. Ticket {ticket}.",
                    roles[agent],
                    roles.join(", ")
                ));
            }
            let output = match self.setting {
                Setting::Json => {
                    json!({"id": ids[turn], "after": cited, "text": text.join("\n")}).to_string()
                }
                _ if cited.is_empty() => format!("note {}: {}", ids[turn], text.join(" ")),
                _ => format!("note {}: {} See {}.", ids[turn], text.join(" "), cited.join(" and ")),
            };
            agents.push(json!({"role": roles[agent], "output": output}));
        }
        let task =
            if self.setting == Setting::OneTask { "Help".into() } else { self.words(8, random) };
        json!({"task": task, "agents": agents, "edges": (self.setting != Setting::Unwired).then_some(edges)})
    }

    fn id(&self, turn: usize, random: &mut Random) -> String {
        match self.fixed("id", 0).below(5) {
            0 => format!("{:08x}-{:04x}", random.bits() >> 32, random.bits() >> 48),
            1 => format!("#{}", 100 + random.below(9900)),
            2 => format!("msg_{}", random.below(100_000)),
            3 => format!("#{}", turn + 1),
            _ => (0..7).map(|_| char::from(b'a' + random.below(26) as u8)).collect(),
        }
    }

    /// What an agent says of its own. Some agents write three times as much as others.
    fn sentences(&self, agent: usize, topic: &[String], random: &mut Random) -> Vec<String> {
        let usual = if self.setting == Setting::LongTexts { 20 } else { 2 };
        let count = usual * (1 + self.fixed("length", agent).below(3));
        let has_topic =
            matches!(self.setting, Setting::SharedTopic | Setting::OneTask | Setting::Unwired);
        let sentence = |_| {
            let (start, end) = (self.words(3 + random.below(5), random), self.words(3, random));
            match self.setting {
                Setting::Chinese => format!("{start}{end}。"),
                _ if has_topic => format!("{start} {} {end}.", topic[random.below(topic.len())]),
                _ => format!("{start} {end}."),
            }
        };
        (0..count).map(sentence).collect()
    }

    fn words(&self, count: usize, random: &mut Random) -> String {
        let word = |_| {
            let rank = libm::powf(4096.0, random.unit()) as usize - 1;
            match self.setting {
                Setting::Chinese => [rank, rank * 7 % 500]
                    .map(|at| char::from_u32(0x5000 + at as u32).unwrap())
                    .iter()
                    .collect(),
                Setting::CommonWordRoles if (5..12).contains(&rank) => {
                    COMMON_ROLES[rank - 5].into()
                }
                _ => [rank % 16, rank / 16 % 16, rank / 256].map(|at| SYLLABLES[at]).concat(),
            }
        };
        let words: Vec<String> = (0..count).map(word).collect();
        words.join(if self.setting == Setting::Chinese { "" } else { " " })
    }
}
