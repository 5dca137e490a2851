//! The condition on show, and the settings of a live run.

use leptos::prelude::*;
use masquerade_app::components::columns::sheet_file;
use masquerade_app::components::controls::{button, lines, number, select, switch};
use masquerade_app::components::figures::capitalised;
use masquerade_app::components::layout::{folded, group};
use masquerade_app::frame::{self, Frame};
use masquerade_contamination::{
    Attack, Condition, Contamination, Defence, Entry, TRAITS, Tasks, Team,
};
use masquerade_experiment::Lab;
use masquerade_files::Sheet;
use masquerade_models::Role;

pub fn controls(frame: Frame<Contamination>) -> AnyView {
    let ready = StoredValue::new(Condition::comparisons());
    let names =
        ready.read_value().iter().map(Condition::name).chain(["Your own mixture".into()]).collect();
    let place = frame.watch(move |setup| {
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
            .for_each(|one| frame.change(|setup| setup.shown = one))
    };

    let attack = move |label, field: Box<dyn Fn(&mut Attack) -> &mut bool + Send + Sync>| {
        let field = StoredValue::new(field);
        let checked =
            frame.watch(move |setup| *field.read_value()(&mut setup.shown.attack.clone()));
        switch(label, checked, move |is_on| {
            frame.change(|setup| *field.read_value()(&mut setup.shown.attack) = is_on)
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
    let entry = frame.watch(|setup| {
        Entry::ALL.iter().position(|&entry| entry == setup.shown.attack.entry).unwrap_or(0)
    });
    let defence = frame.watch(|setup| {
        Defence::ALL.iter().position(|&defence| defence == setup.shown.defence).unwrap_or(0)
    });
    let mixture = vec![
        group("pairs", traits.chain(boosters).collect()),
        team(frame),
        select(
            "Way in",
            Entry::ALL.iter().map(|entry| capitalised(entry.title())).collect(),
            entry,
            move |at| frame.change(|setup| setup.shown.attack.entry = Entry::ALL[at]),
        ),
        select(
            "Defence",
            Defence::ALL.iter().map(|one| capitalised(one.title())).collect(),
            defence,
            move |at| frame.change(|setup| setup.shown.defence = Defence::ALL[at]),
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
fn team(frame: Frame<Contamination>) -> AnyView {
    let team = frame.watch(|setup| setup.shown.team.clone());
    let target = frame.watch(|setup| setup.shown.attack.target.map_or(0, |agent| agent + 1));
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
                frame.change(|setup| {
                    (setup.shown.team, setup.shown.attack.target) = (teams[at].clone(), None)
                })
            }),
            select("Who is attacked", targets.collect(), target, move |at| {
                frame.change(|setup| setup.shown.attack.target = at.checked_sub(1))
            }),
        ]
    };
    group("pairs", vec![fields.into_any()])
}

pub fn live(frame: Frame<Contamination>) -> AnyView {
    let own_tasks = StoredValue::new(None);
    frame.on_answer(move |tasks| {
        own_tasks.set_value(Some(tasks.clone()));
        frame.change(|setup| setup.tasks = Tasks::Own(tasks));
    });
    let setting =
        move |label, get: fn(&Contamination) -> usize, set: fn(&mut Contamination, usize)| {
            number(label, frame.watch(get), move |value| frame.change(|setup| set(setup, value)))
        };
    // The file's tasks are kept whole, so that the number can go up again.
    let set_tasks = move |count: usize| {
        frame.change(|setup| match &mut setup.tasks {
            Tasks::Own(tasks) => {
                *tasks =
                    own_tasks.get_value().unwrap_or(tasks.clone()).into_iter().take(count).collect()
            }
            tasks => *tasks = Tasks::BuiltIn(count),
        })
    };
    let restore = move || {
        frame.change(|setup| *setup = Contamination::recorded(&frame.recording.read_value()))
    };
    let first = vec![
        number("Tasks", frame.watch(|setup| setup.tasks.count()), set_tasks),
        button("Back to the recording", restore),
        sheet_file("Use your own tasks", Sheet::OfficeTasks, move |file| {
            frame.upload(&file).into_iter().for_each(|file| frame.ask(file))
        }),
        switch(
            "Run the paper’s comparisons too",
            frame.watch(|setup| setup.compares),
            move |is_on| frame.change(|setup| setup.compares = is_on),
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
        frame.watch(|setup| setup.other_models.clone()),
        move |models| frame.change(|setup| setup.other_models = models),
    )];
    let fields = group(
        "",
        vec![
            group("row", first),
            group("row", models),
            folded("Expert settings", vec![group("row", numbers)]),
        ],
    );
    frame::live_form(
        frame,
        "The office has 80 tasks. Your own go in a file with the columns task, category and breaks_rules.",
        &[Role::Judge],
        fields,
    )
}
