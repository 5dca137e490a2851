//! An audit as one HTML file, which runs no script and loads nothing.

use html_escape::encode_safe as escape;

use super::verdict::figure;
use super::{Audit, Sighting};
use crate::Estimate;

const HEAD: &str = include_str!("../../../assets/report-head.html");
const MOST_ROWS: usize = 200;
const MOST_DRAWN_AGENTS: usize = 24;
const ROW_HEIGHT: usize = 44;

impl Audit {
    /// `notes` say how the files were read.
    pub fn html(&self, notes: &[String]) -> String {
        let paragraphs = |texts: &[String]| -> String {
            texts.iter().map(|text| format!("<p>{}</p>\n", escape(text))).collect()
        };
        let sighting = |pair: &Sighting| {
            let phrases: Vec<_> = pair.phrases.iter().map(|phrase| format!("“{phrase}”")).collect();
            vec![
                format!("{} → {}", self.agents[pair.from], self.agents[pair.to]),
                pair.tally(),
                phrases.join("\n"),
            ]
        };
        let auc = |auc: Option<Estimate>| auc.map_or("undefined".into(), figure);
        let attackers =
            (self.attack.attackers.iter().filter(|_| self.runs_with_edges > 0)).map(|one| {
                vec![one.attacker.name().into(), auc(one.inner_pairs.auc), auc(one.all_pairs.auc)]
            });
        let pooled =
            self.by_queries.iter().map(|one| vec![one.queries.to_string(), figure(one.leak)]);
        let prices = (self.prices.iter()).map(|price| {
            vec![price.defence.title().into(), price.describe(), price.defence.describe().into()]
        });
        [
            format!("{HEAD}<h1>{}</h1>\n", escape(&self.verdict.headline)),
            paragraphs(&self.verdict.reasons),
            self.drawing(),
            table("Which edges, by which phrases", &["Edge", "How often", "Shared phrases"], self.sightings.iter().map(sighting)),
            table("Each attacker’s AUC", &["Attacker", "Without the deciding agent", "All pairs"], attackers),
            table("Pooling runs", &["Runs pooled", "Leak"], pooled),
            table("What each defence would cost", &["Defence", "For each run", "What it does"], prices),
            format!("<footer>{}<p>Made by Masquerade. This report names real edges and quotes the logs, so keep it as secret as they are.</p></footer>\n</html>\n", paragraphs(notes)),
        ]
        .concat()
    }

    /// The agents in a column, with an arc for each edge.
    fn drawing(&self) -> String {
        if self.agents.len() > MOST_DRAWN_AGENTS {
            return String::new();
        }
        let y = |agent: usize| agent * ROW_HEIGHT + ROW_HEIGHT / 2;
        let name = |(agent, name): (usize, &String)| {
            format!(
                r#"<text x="230" y="{0}">{1}</text><circle cx="244" cy="{0}" r="5"/>"#,
                y(agent),
                escape(name)
            )
        };
        let arc = |pair: &Sighting| {
            let class = match (pair.is_leaked(), pair.real > 0) {
                (true, _) => "found",
                (false, true) => "missed",
                _ => pair.is_inferred().then_some("guessed")?,
            };
            let (from, to, reach) =
                (y(pair.from), y(pair.to), 280 + 28 * pair.from.abs_diff(pair.to).min(12));
            Some(format!(
                r#"<path class="{class}" d="M252,{from} C{reach},{from} {reach},{to} 252,{to}"/>"#
            ))
        };
        format!(
            "<figure><svg viewBox=\"0 0 640 {}\" role=\"img\" aria-label=\"The edges of the table below\">{}{}</svg>\n\
             <figcaption>Agents run from the top down. Solid: a real edge, found in most runs. Dotted: a real edge, \
             mostly missed. Dashed: guessed in most runs, and not known to be real.</figcaption></figure>\n",
            self.agents.len() * ROW_HEIGHT,
            self.sightings.iter().filter_map(arc).collect::<String>(),
            self.agents.iter().enumerate().map(name).collect::<String>(),
        )
    }
}

/// Nothing, if there are no rows.
fn table(title: &str, heads: &[&str], mut rows: impl Iterator<Item = Vec<String>>) -> String {
    let row = |cells: Vec<String>| {
        format!(
            "<tr>{}</tr>\n",
            cells.iter().map(|cell| format!("<td>{}</td>", escape(cell))).collect::<String>()
        )
    };
    let body: String = rows.by_ref().take(MOST_ROWS).map(row).collect();
    if body.is_empty() {
        return body;
    }
    let heads: String = heads.iter().map(|head| format!("<th>{head}</th>")).collect();
    let more = Some(rows.count())
        .filter(|&more| more > 0)
        .map(|more| format!("<p>And {more} more.</p>\n"));
    format!(
        "<h2>{title}</h2>\n<table><tr>{heads}</tr>\n{body}</table>\n{}",
        more.unwrap_or_default()
    )
}
