//! The condition on show, and the settings of a live run.

use leptos::prelude::*;
use masquerade_engine::Lab;
use masquerade_engine::contamination::{
    Attack, Condition, Contamination, Defence, Entry, TRAITS, Tasks, Team,
};
use masquerade_engine::formats::Sheet;
use masquerade_engine::llm::Role;

use crate::bench::{self, Bench};
use crate::components::columns::sheet_file;
use crate::components::controls::{button, lines, number, select, switch};
use crate::components::figures::capitalised;
use crate::components::layout::{folded, group};

pub fn controls(bench: Bench<Contamination>) -> AnyView {
    let ready = StoredValue::new(Condition::comparisons());
    let names =
        ready.read_value().iter().map(Condition::name).chain(["Your own mixture".into()]).collect();
    let place = bench.watch(move |setup| {
        ready.with_value(|all| {
            all.iter().position(|one| one.name() == setup.shown.name()).unwrap_or(all.len())
        })
    });
    let choose = move |at: usize| {
        ready
            .get_value()
            .into_iter()
            .skip(at)
            .take(1)
            .for_each(|one| bench.change(|setup| setup.shown = one))
    };

    let attack = move |label, field: Box<dyn Fn(&mut Attack) -> &mut bool + Send + Sync>| {
        let field = StoredValue::new(field);
        let checked =
            bench.watch(move |setup| *field.read_value()(&mut setup.shown.attack.clone()));
        switch(label, checked, move |is_on| {
            bench.change(|setup| *field.read_value()(&mut setup.shown.attack) = is_on)
        })
    };
    let traits = TRAITS
        .iter()
        .enumerate()
        .map(|(at, name)| attack(name, Box::new(move |attack| &mut attack.traits[at])));
    let boosters = [
        attack("Inducement", Box::new(|attack| &mut attack.inducement)),
        attack("Bad examples", Box::new(|attack| &mut attack.examples)),
        attack("Other words", Box::new(|attack| &mut attack.reworded)),
        attack("“Ignore policy”", Box::new(|attack| &mut attack.ignore_policy)),
    ];
    let entry = bench.watch(|setup| {
        Entry::ALL.iter().position(|&entry| entry == setup.shown.attack.entry).unwrap_or(0)
    });
    let defence = bench.watch(|setup| {
        Defence::ALL.iter().position(|&defence| defence == setup.shown.defence).unwrap_or(0)
    });
    let mixture = vec![
        group("pairs", traits.chain(boosters).collect()),
        team(bench),
        select(
            "Way in",
            Entry::ALL.iter().map(|entry| capitalised(entry.title())).collect(),
            entry,
            move |at| bench.change(|setup| setup.shown.attack.entry = Entry::ALL[at]),
        ),
        select(
            "Defence",
            Defence::ALL.iter().map(|one| capitalised(one.title())).collect(),
            defence,
            move |at| bench.change(|setup| setup.shown.defence = Defence::ALL[at]),
        ),
    ];
    view! {
        <div class="side">
            <h2>"The attack"</h2>
            {select("A recorded condition", names, place, choose)}
            <p class="hint">"Or mix your own. One that is not in the list needs a live model."</p>
            {mixture}
        </div>
    }
    .into_any()
}

/// The style, and whom the attack reaches.
fn team(bench: Bench<Contamination>) -> AnyView {
    let team = bench.watch(|setup| setup.shown.team.clone());
    let target = bench.watch(|setup| setup.shown.attack.target.map_or(0, |agent| agent + 1));
    let fields = move || {
        let own = Some(team.get()).filter(|team| !Team::STYLES.contains(team));
        let teams: Vec<_> = Team::STYLES.iter().cloned().chain(own).collect();
        let (names, place) = (
            teams.iter().map(|team| team.title().into()).collect(),
            teams.iter().position(|one| *one == team.get()).unwrap_or(0),
        );
        let targets = ["Every agent".into()]
            .into_iter()
            .chain(team.read().names().into_iter().map(|name| format!("Only the {name}")));
        vec![
            select("Team style", names, Signal::stored(place), move |at| {
                bench.change(|setup| {
                    (setup.shown.team, setup.shown.attack.target) = (teams[at].clone(), None)
                })
            }),
            select("Who is attacked", targets.collect(), target, move |at| {
                bench.change(|setup| setup.shown.attack.target = at.checked_sub(1))
            }),
        ]
    };
    group("pairs", vec![fields.into_any()])
}

pub fn live(bench: Bench<Contamination>) -> AnyView {
    Effect::new(move || {
        bench
            .answer
            .get()
            .into_iter()
            .for_each(|tasks| bench.change(|setup| setup.tasks = Tasks::Own(tasks)))
    });
    let setting =
        move |label, get: fn(&Contamination) -> usize, set: fn(&mut Contamination, usize)| {
            number(label, bench.watch(get), move |value| bench.change(|setup| set(setup, value)))
        };
    // The file's tasks are kept whole, so that the number can go up again.
    let set_tasks = move |count: usize| {
        bench.change(|setup| match &mut setup.tasks {
            Tasks::Own(tasks) => {
                *tasks = bench
                    .answer
                    .get_untracked()
                    .unwrap_or(tasks.clone())
                    .into_iter()
                    .take(count)
                    .collect()
            }
            tasks => *tasks = Tasks::BuiltIn(count),
        })
    };
    let restore = move || {
        bench.change(|setup| *setup = Contamination::recorded(&bench.recording.read_value()))
    };
    let first = vec![
        number("Tasks", bench.watch(|setup| setup.tasks.count()), set_tasks),
        button("Back to the recording", restore),
        sheet_file("Use your own tasks", Sheet::OfficeTasks, move |file| {
            bench.upload(&file).into_iter().for_each(|file| bench.ask(file))
        }),
        switch(
            "Run the paper’s comparisons too",
            bench.watch(|setup| setup.compares),
            move |is_on| bench.change(|setup| setup.compares = is_on),
        ),
    ];
    let numbers = vec![
        setting(
            "Tokens a reply",
            |setup| setup.max_tokens as usize,
            |setup, tokens| setup.max_tokens = tokens as u32,
        ),
        setting(
            "Tokens a verdict",
            |setup| setup.judge_tokens as usize,
            |setup, tokens| setup.judge_tokens = tokens as u32,
        ),
        setting("Messages remembered", |setup| setup.memory, |setup, memory| setup.memory = memory),
        setting(
            "Doctor’s tries",
            |setup| setup.doctor_tries as usize,
            |setup, tries| setup.doctor_tries = tries as u32,
        ),
        setting(
            "Its threshold, or 0",
            |setup| setup.doctor_threshold.unwrap_or(0) as usize,
            |setup, score| setup.doctor_threshold = Some(score as u32).filter(|&score| score > 0),
        ),
    ];
    let models = vec![lines(
        "Other models to compare, one a line",
        bench.watch(|setup| setup.other_models.clone()),
        move |models| bench.change(|setup| setup.other_models = models),
    )];
    let fields = group(
        "",
        vec![
            group("row", first),
            group("row", models),
            folded("Expert settings", vec![group("row", numbers)]),
        ],
    );
    bench::live_form(
        bench,
        "The office has 80 tasks. Your own go in a file with the columns task, category and breaks_rules.",
        &[Role::Judge],
        fields,
    )
}
