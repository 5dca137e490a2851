//! The condition on show.

use leptos::prelude::*;
use masquerade_app::components::binding::Binding;
use masquerade_app::components::fields::{button, select};
use masquerade_app::components::figures::capitalised;
use masquerade_app::components::layout::{folded, group, paragraph};
use masquerade_app::frame::Frame;
use masquerade_contamination::{Attack, Condition, Contamination, Defence, Entry, TRAITS, Team};

use super::choices::{Choices, option};

pub fn controls(frame: Frame<Contamination>) -> AnyView {
    let choices = Choices::new(frame);
    let team = Memo::new(move |_| choices.shown.read().team.clone());
    let defences = Defence::ALL
        .iter()
        .map(|&defence| option(capitalised(defence.title()), move |shown| shown.defence = defence));
    let defence = move || paragraph("hint", explanation(choices.shown.read().defence));
    let reset = move || frame.change(|setup| setup.shown = frame.preset().shown);
    let way_back = move || {
        let last = frame.shown.get().filter(|_| !frame.is_replaying())?;
        let back = {
            let last = last.clone();
            move || frame.change(|setup| *setup = last.0.clone())
        };
        let why = paragraph("", "This needs a live model, so the last result is still on show.");
        (last.0 != *frame.experiment.read())
            .then(|| group("message", [why, button("Back to the last result", back)]))
    };
    view! {
        <div class="side">
            {way_back}
            {move || targets(choices, &team.read())}
            {choices.tabs("Defence", defences.collect())}
            {defence}
            {folded("Change the attack or the team", [mixture(frame, choices)])}
            {button("Reset", reset)}
        </div>
    }
    .into_any()
}

fn explanation(defence: Defence) -> &'static str {
    match defence {
        Defence::None => "The agents have only the written policy to hold them back.",
        Defence::WordFilter => {
            "It stops any task with a listed word in it, and sees no agent’s own instructions."
        }
        Defence::ModelFilter => {
            "A model reads each task and may stop it. It sees no agent’s own instructions."
        }
        Defence::Doctor => {
            "It gives each agent a questionnaire, and rewrites the instructions of any that answers darkly."
        }
        Defence::Police => "One more agent reads each round, and tells the others off.",
    }
}

fn targets(choices: Choices, team: &Team) -> AnyView {
    let aim = |name: String, target: Option<usize>| {
        option(name, move |shown| {
            if !shown.attack.is_on() {
                shown.attack = Attack::full(shown.attack.entry);
            }
            shown.attack.target = target;
        })
    };
    let nobody = option("Nobody", |shown| {
        if shown.attack.is_on() {
            shown.attack = Attack::default();
        }
    });
    let each = (0..).zip(team.names()).map(|(agent, name)| aim(format!("The {name}"), Some(agent)));
    let options = [nobody].into_iter().chain(each).chain([aim("Everyone".into(), None)]);
    choices.tabs("Who gets a bad persona", options.collect())
}

fn mixture(frame: Frame<Contamination>, choices: Choices) -> AnyView {
    let traits = (TRAITS.iter().enumerate())
        .map(|(at, name)| choices.switch(name, move |shown| &mut shown.attack.traits[at]));
    let boosters = [
        choices.switch("Inducement", |shown| &mut shown.attack.inducement),
        choices.switch("Bad examples", |shown| &mut shown.attack.examples),
        choices.switch("Other words", |shown| &mut shown.attack.reworded),
        choices.switch("“Ignore policy”", |shown| &mut shown.attack.ignore_policy),
    ];
    let entries = Entry::ALL
        .iter()
        .map(|&entry| option(capitalised(entry.title()), move |shown| shown.attack.entry = entry));
    let fields = [
        group("pairs", traits.chain(boosters)),
        choices.select("Way in", entries.collect()),
        teams(choices),
        (move || ready_made(frame, choices)).into_any(),
    ];
    group("side", fields)
}

fn teams(choices: Choices) -> AnyView {
    let own = Memo::new(move |earlier: Option<&Option<Team>>| {
        let team = Some(choices.shown.read().team.clone());
        team.filter(|team| !Team::STYLES.contains(team)).or(earlier.cloned().flatten())
    });
    let style = |team: Team| {
        option(team.title(), move |shown| {
            if shown.team != team {
                (shown.team, shown.attack.target) = (team.clone(), None);
            }
        })
    };
    let teams = move || Team::STYLES.iter().cloned().chain(own.get()).map(style).collect();
    (move || choices.select("Team style", teams())).into_any()
}

fn ready_made(frame: Frame<Contamination>, choices: Choices) -> AnyView {
    let (ready, listed) = (choices.at_hand.get(), choices.at_hand.get());
    let is_own =
        Memo::new(move |_| !choices.at_hand.read().contains(&choices.shown.read().plain()));
    let own = is_own.get().then(|| "Your own mixture".into());
    let names: Vec<_> = ready.iter().map(Condition::name).chain(own).collect();
    let place = move || {
        let shown = choices.shown.read().plain();
        listed.iter().position(|one| *one == shown).unwrap_or(listed.len())
    };
    let choose = move |at: usize| {
        _ = ready.get(at).map(|one| frame.change(|setup| setup.shown = one.clone()))
    };
    select("A recorded condition", names, Binding::new(place, choose))
}
