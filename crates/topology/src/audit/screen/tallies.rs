//! Sums the contests, and turns the sums that chance cannot explain into findings.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use masquerade_core::{Edge, Estimate, Key};

use super::outliers::Outliers;
use crate::audit::finding::{Excerpt, Finding, Measure};
use crate::mentions::Channel;
use crate::mentions::batch::Run;
use crate::mentions::contest::{Contest, Tally};

/// The chance of any false finding among the edges, and among the teams, in one audit.
const EDGE_ALARMS: f64 = 0.03;
const TEAM_ALARMS: f64 = 0.01;
/// An edge this unlikely by itself is no finding among many, but keeps the gate shut.
const SUSPICIOUS: f64 = 0.01;
const EXCERPTS: usize = 3;

/// What the tests found, before any ceiling is applied.
#[derive(Clone, Default)]
pub(crate) struct Signs {
    pub findings: Vec<Finding>,
    /// Edges that more runs may turn into findings.
    pub suspects: Vec<Finding>,
    /// The mean over all tested pairs, by the channel that may be the strongest.
    pub overall: Option<Estimate>,
    /// The same over true edges alone, and with a control in each edge's place.
    pub on_true_edges: Option<(Estimate, Estimate)>,
}

#[derive(Default)]
pub(super) struct Tallies(BTreeMap<Channel, ChannelTallies>);

#[derive(Default)]
struct ChannelTallies {
    edges: BTreeMap<EdgeKey, Group>,
    /// By a hash of the team's agents and edges.
    teams: BTreeMap<Key, (Vec<String>, Group)>,
    all: Group,
    wired: Tally,
    placebo: Tally,
    outliers: Outliers,
    /// From the most blatant runs.
    blatant: Excerpts,
    /// For each edge, the blatancy of the worst run in which it had a part.
    blatant_edges: BTreeMap<String, f32>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct EdgeKey {
    from: String,
    to: String,
    is_true: bool,
    /// In a group chat an agent reads all of another's turns, and may quote only the latest.
    is_latest: bool,
}

#[derive(Default)]
struct Group {
    tally: Tally,
    /// Runs in which some pair beats most of its controls.
    shown: usize,
    /// Runs in which the reader's output is the system's answer.
    answers: usize,
    excerpts: Excerpts,
}

/// The best few, with their scores.
#[derive(Default)]
struct Excerpts(Vec<(f32, Excerpt)>);

impl Excerpts {
    fn offer(&mut self, score: f32, excerpt: impl FnOnce() -> Option<Excerpt>) {
        let place = self.0.partition_point(|(better, _)| *better >= score);
        if let Some(excerpt) = (place < EXCERPTS && score > 0.0).then(excerpt).flatten() {
            self.0.insert(place, (score, excerpt));
            self.0.truncate(EXCERPTS);
        }
    }

    fn list(&self) -> Vec<Excerpt> {
        self.0.iter().map(|(_, excerpt)| excerpt.clone()).collect()
    }
}

type Contested<'a> = (Edge, &'a Contest);

impl Group {
    fn add(&mut self, run: &Run, pairs: &[Contested], excerpt: &impl Fn(Edge) -> Option<Excerpt>) {
        let copies = run.source.copies;
        self.tally.add(pairs.iter().map(|(_, one)| (one.lead(), one.variance)), copies);
        let shown = pairs.iter().filter(|(_, contest)| contest.lead() > 0.0);
        if let Some(&(pair, best)) = shown.max_by(|a, b| a.1.own.value.total_cmp(&b.1.own.value)) {
            self.shown += copies;
            self.answers += copies * usize::from(run.logged.ends.answerer == Some(pair.1));
            self.excerpts.offer(best.own.value, || excerpt(pair));
        }
    }

    fn measure(&self) -> Measure {
        Measure {
            strength: self.tally.strength(),
            p_value: Some(self.tally.p_value()),
            shown: self.shown,
            runs: self.tally.runs,
            evidence: self.excerpts.list(),
        }
    }
}

impl Tallies {
    /// `contests` are those of the run's tested pairs.
    pub fn add(
        &mut self,
        channel: Channel,
        run: &Run,
        contests: &[Contest],
        marks: impl Fn(Edge) -> (usize, Vec<Range<usize>>),
    ) {
        let excerpt = |pair: Edge| {
            let (turn, marks) = marks(pair);
            let names = [pair.0, pair.1, turn].map(|turn| run.names[turn].as_str());
            Excerpt::new(run.source.index, names, &run.turns[turn].text, &marks)
        };
        let tallies = self.0.entry(channel).or_default();
        let pairs: Vec<_> = run.tested.iter().copied().zip(contests).collect();

        let mut by_edge: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &contested @ ((from, to), _) in &pairs {
            let is_latest = !run.agents[from + 1..to].contains(&run.agents[from]);
            let (from, to) = (run.names[from].clone(), run.names[to].clone());
            let key = EdgeKey { from, to, is_true: run.is_wired, is_latest };
            by_edge.entry(key).or_default().push(contested);
        }
        let cast: BTreeSet<_> = run.names.iter().collect();
        let wiring: BTreeSet<_> =
            by_edge.keys().filter(|key| key.is_true).map(|key| (&key.from, &key.to)).collect();
        let team = Key::of(masquerade_core::json::to_json(&(&cast, wiring)));
        let new_team = || (cast.into_iter().cloned().collect(), Group::default());
        tallies.teams.entry(team).or_insert_with(new_team).1.add(run, &pairs, &excerpt);
        for (key, pairs) in by_edge {
            tallies.edges.entry(key).or_default().add(run, &pairs, &excerpt);
        }

        tallies.all.add(run, &pairs, &excerpt);
        if run.is_wired {
            let copies = run.source.copies;
            tallies.wired.add(contests.iter().map(|one| (one.lead(), one.variance)), copies);
            tallies.placebo.add(contests.iter().map(|one| (one.placebo(), one.variance)), copies);
        }
        tallies.outliers.add(run.source.index, contests);
        let plainest = pairs.iter().max_by(|a, b| a.1.own.blatancy.total_cmp(&b.1.own.blatancy));
        let blatancy = contests.iter().map(|contest| contest.own.blatancy).sum();
        for &((from, to), _) in pairs.iter().filter(|(_, contest)| contest.own.blatancy > 0.0) {
            let worst = tallies
                .blatant_edges
                .entry(channel.on(&run.names[from], &run.names[to]))
                .or_default();
            *worst = worst.max(blatancy);
        }
        tallies.blatant.offer(blatancy, || excerpt(plainest?.0));
    }

    pub fn conclude(self) -> Signs {
        let channels = || self.0.values();
        let edges = channels().flat_map(|one| one.edges.values());
        let edge_level =
            EDGE_ALARMS / edges.filter(|edge| edge.tally.is_telling()).count().max(1) as f64;
        let teams =
            channels().flat_map(|one| one.teams.values().map(|team| &team.1).chain([&one.all]));
        let team_level =
            TEAM_ALARMS / teams.filter(|team| team.tally.is_telling()).count().max(1) as f64;

        let top = |strength: &Estimate| strength.interval.map_or(1.0, |[_, high]| high);
        let higher = |left: &Estimate, right: &Estimate| top(left).total_cmp(&top(right));
        let wired = channels().filter(|one| one.wired.runs > 0);
        let wired = wired.map(|one| (one.wired.strength(), one.placebo.strength()));
        let mut signs = Signs {
            overall: channels().map(|one| one.all.tally.strength()).max_by(higher),
            on_true_edges: wired.max_by(|left, right| higher(&left.0, &right.0)),
            ..Signs::default()
        };
        for (channel, tallies) in self.0 {
            tallies.conclude(channel, (edge_level, team_level), &mut signs);
        }
        signs
    }
}

impl ChannelTallies {
    fn conclude(self, channel: Channel, (edge_level, team_level): (f64, f64), signs: &mut Signs) {
        let found_before = signs.findings.len();
        for (key, group) in
            self.edges.iter().filter(|(_, group)| group.tally.p_value() < SUSPICIOUS)
        {
            let reaches_answer = 2 * group.answers > group.shown;
            let ends = (key.from.as_str(), key.to.as_str());
            let finding =
                Finding::edge(channel, ends, key.is_true, reaches_answer, group.measure());
            let is_clear = group.tally.p_value() < edge_level;
            if is_clear { &mut signs.findings } else { &mut signs.suspects }.push(finding);
        }
        // A leak spread thinly over many edges shows only in their sum.
        if signs.findings.len() == found_before && self.all.tally.p_value() < team_level {
            signs.findings.push(Finding::spread(channel, self.all.measure()));
        }

        let leaking: Vec<_> =
            self.teams.iter().filter(|(_, (_, team))| team.tally.p_value() < team_level).collect();
        if 2 * leaking.len() <= self.teams.len() {
            let finding = |(key, (agents, team)): (&Key, &(Vec<String>, Group))| {
                Finding::team(channel, *key, agents, team.measure())
            };
            signs.findings.extend(leaking.into_iter().map(finding));
        }

        if let Some(worst) = self.outliers.worst() {
            let measure = Measure {
                strength: worst.strength,
                p_value: Some(worst.p_value),
                shown: worst.runs.len(),
                runs: self.all.tally.runs,
                evidence: self.blatant.list(),
            };
            let edges =
                self.blatant_edges.into_iter().filter(|(_, blatancy)| *blatancy >= worst.level);
            let covers = edges.map(|(edge, _)| edge).collect();
            signs.findings.push(Finding::runs(channel, &worst.runs, covers, measure));
        }
    }
}
