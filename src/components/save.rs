//! The menu that saves a chart, a table or a graph.

use leptos::ev::{FocusEvent, KeyboardEvent};
use leptos::html::{Details, Div};
use leptos::prelude::*;
use leptos::task::spawn_local;
use masquerade_core::{Result, bad_input};
use masquerade_files::{write_csv, write_dot, write_json_table, write_latex, write_mermaid};
use wasm_bindgen::JsCast;
use web_sys::Element;

use super::figures::sentence;
use super::stroke::{Drawing, Stroke};
use crate::browser::{self, page, tools};

#[derive(Clone, Copy)]
pub enum Content {
    Chart,
    Table,
    /// A table whose figures are drawn too.
    DrawnTable,
    Graph(Signal<Drawing>),
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Svg,
    Png,
    Csv,
    Json,
    Latex,
    Mermaid,
    Dot,
}

/// In the order of [`Format`].
const NAMES: [(&str, &str); 7] = [
    ("SVG", "svg"),
    ("PNG", "png"),
    ("CSV", "csv"),
    ("JSON", "json"),
    ("LaTeX", "tex"),
    ("Mermaid", "mmd"),
    ("DOT", "dot"),
];

/// A cell's own text, and then its small lines.
type Cell = Vec<String>;

/// `title` is cut at its first full stop or semicolon, as a chart's label goes on to describe it.
pub fn savable(title: &str, content: Content, shown: AnyView) -> AnyView {
    use Format::*;
    let title = StoredValue::new(title.split(['.', ';']).next().unwrap_or_default().to_string());
    let (holder, menu) = (NodeRef::<Div>::new(), NodeRef::<Details>::new());
    let (is_open, fault) = (RwSignal::new(false), RwSignal::new(None));
    let close = move || menu.get_untracked().into_iter().for_each(|menu| menu.set_open(false));
    let button = move |&format: &Format| {
        let press = move |_| {
            let (Some(holder), title) = (holder.get_untracked(), title.get_value()) else { return };
            spawn_local(async move {
                let saved = save(&holder, &title, content, format).await;
                fault.try_set(saved.err().map(|error| sentence(&error.to_string())));
            });
        };
        view! { <button type="button" on:click=press>{NAMES[format as usize].0}</button> }
    };
    let (kind, formats): (_, &[_]) = match content {
        Content::Chart => ("chart", &[Svg, Png]),
        Content::Table => ("table", &[Csv, Json, Latex]),
        Content::DrawnTable => ("table", &[Svg, Png, Csv, Json, Latex]),
        Content::Graph(_) => ("graph", &[Svg, Png, Mermaid, Dot]),
    };
    let choices = move || {
        let fault = fault.get().map(|fault| view! { <p role="alert">{fault}</p> });
        let list = || view! { <div>{formats.iter().map(button).collect_view()}{fault}</div> };
        is_open.get().then(list)
    };
    let leave = move |event: FocusEvent| {
        let next = event.related_target().and_then(|target| target.dyn_into::<Element>().ok());
        if next.zip(menu.get_untracked()).is_some_and(|(next, menu)| !menu.contains(Some(&next))) {
            close();
        }
    };
    let escape = move |event: KeyboardEvent| {
        let summary = menu.get_untracked().and_then(|menu| menu.first_element_child());
        if let Some(summary) = summary.filter(|_| event.key() == "Escape") {
            close();
            let _ = summary.unchecked_into::<web_sys::HtmlElement>().focus();
        }
    };
    let toggle = move |_| is_open.set(menu.get_untracked().is_some_and(|menu| menu.open()));
    view! {
        <div class="savable" node_ref=holder>
            {shown}
            <details class="save" name="save" node_ref=menu on:toggle=toggle on:focusout=leave on:keydown=escape>
                <summary title=format!("Download this {kind}")><span class="unseen">{format!("Download this {kind}")}</span></summary>
                {choices}
            </details>
        </div>
    }
    .into_any()
}

async fn save(holder: &Element, title: &str, content: Content, format: Format) -> Result<()> {
    let name = format!("{}.{}", page::file_stem(title), NAMES[format as usize].1);
    let failure = |thrown| bad_input!("{name} cannot be saved: {}", browser::cause(&thrown));
    let text = match (format, content) {
        (Format::Svg | Format::Png, _) => {
            let picture =
                tools::picture_of(holder, title, format == Format::Png).await.map_err(failure)?;
            return page::download_blob(&name, picture.unchecked_ref());
        }
        (_, Content::Graph(drawing)) => {
            let Drawing { agents, edges } = drawing.get_untracked();
            let label = |stroke: Stroke| if stroke == Stroke::Real { "" } else { stroke.name() };
            let edges: Vec<_> =
                edges.into_iter().map(|(edge, stroke)| (edge, label(stroke))).collect();
            let write = if format == Format::Dot { write_dot } else { write_mermaid };
            write(&agents, &edges)
        }
        _ => {
            let json = tools::cells_of(holder).await.map_err(failure)?.as_string();
            let rows: Vec<Vec<Cell>> =
                serde_json::from_str(&json.unwrap_or_default()).unwrap_or_default();
            let flat = rows.iter().map(|row| row.iter().map(joined).collect());
            match format {
                Format::Csv => write_csv(&spread(&rows)),
                Format::Json => write_json_table(&spread(&rows)),
                _ => write_latex(&flat.collect::<Vec<_>>()),
            }
        }
    };
    page::download(&name, &text)
}

fn joined(cell: &Cell) -> String {
    if cell.len() > 1 { format!("{} ({})", cell[0], cell[1..].join("; ")) } else { cell.concat() }
}

/// For programs: an interval's ends and any note get columns of their own, where a column has them.
fn spread(rows: &[Vec<Cell>]) -> Vec<Vec<String>> {
    let is_number = |text: &str| {
        text.trim_start_matches(['−', '+']).trim_end_matches('%').parse::<f64>().is_ok()
    };
    let plain = |text: &str| {
        if is_number(text) { text.replace('−', "-").replace('+', "") } else { text.into() }
    };
    let parts = |cell: Option<&Cell>| {
        let Some((own, smalls)) = cell.and_then(|cell| cell.split_first()) else {
            return Default::default();
        };
        let ends = |small: &String| {
            let ends: [_; 2] = small.split_once(" to ")?.into();
            ends.into_iter().all(is_number).then(|| ends.map(plain))
        };
        let [low, high] = smalls.iter().find_map(ends).unwrap_or_default();
        let notes: Vec<_> = smalls.iter().filter(|small| ends(small).is_none()).cloned().collect();
        [plain(own), low, high, notes.join("; ")]
    };
    let mut table = vec![Vec::new(); rows.len()];
    for (column, head) in rows.iter().take(1).flatten().enumerate() {
        let head = Some(head.concat()).filter(|head| !head.is_empty()).unwrap_or("Name".into());
        let cells: Vec<[String; 4]> = rows[1..].iter().map(|row| parts(row.get(column))).collect();
        for (part, suffix) in ["", ", low", ", high", ", note"].into_iter().enumerate() {
            if part == 0 || cells.iter().any(|cell| !cell[part].is_empty()) {
                table[0].push(format!("{head}{suffix}"));
                for (row, cell) in table[1..].iter_mut().zip(&cells) {
                    row.push(cell[part].clone());
                }
            }
        }
    }
    table
}
