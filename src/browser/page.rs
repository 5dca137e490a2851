//! The window: its address, clipboard, downloads and scrolling.

use js_sys::{Array, Function, JSON, Reflect, Uint8Array};
use masquerade_engine::{Error, limits};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, Event, File, HtmlAnchorElement, Url, Window};

const SAVED: &str = "saved=";

fn window() -> Window {
    web_sys::window().expect("only the page calls this module")
}

/// The site's pages. They differ in the query, so any file server can serve them.
#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    Lab,
    Frontier,
    Audit,
    Routing,
    Contamination,
    Paper,
    Runs,
}

/// Each page with its word in the query, the `lab` of its links, and its title.
const ROUTES: [(Route, &str, &str, &str); 7] = [
    (Route::Lab, "", "topology", "The lab"),
    (Route::Frontier, "frontier", "frontier", "Defences"),
    (Route::Audit, "audit", "", "Audit"),
    (Route::Routing, "routing", "routing", "Routing"),
    (Route::Contamination, "contamination", "contamination", "Contamination"),
    (Route::Paper, "paper", "study", "The paper"),
    (Route::Runs, "runs", "", "Saved runs"),
];

impl Route {
    pub fn all() -> impl Iterator<Item = Self> {
        ROUTES.iter().map(|page| page.0)
    }

    pub fn current() -> Self {
        let query = window().location().search().unwrap_or_default();
        let is_named = |word: &str| query.split(['?', '&', '=']).any(|part| part == word);
        ROUTES[1..].iter().find(|page| is_named(page.1)).map_or(Self::Lab, |page| page.0)
    }

    pub fn of_lab(name: &str) -> Option<Self> {
        ROUTES.iter().find(|page| page.2 == name && !name.is_empty()).map(|page| page.0)
    }

    pub fn title(self) -> &'static str {
        ROUTES[self as usize].3
    }

    pub fn address(self) -> String {
        let path = window().location().pathname().unwrap_or_default();
        if self == Self::Lab { path } else { format!("{path}?{}", ROUTES[self as usize].1) }
    }

    pub fn address_of_saved(self, id: &str) -> String {
        format!("{}{}{SAVED}{id}", self.address(), if self == Self::Lab { '?' } else { '&' })
    }

    /// Opens a link that came to another page.
    pub fn take_over(self, fragment: &str) {
        let _ = window().location().replace(&format!("{}#{fragment}", self.address()));
    }
}

/// The saved run that the address names, which it then names no more.
pub fn take_saved_id() -> Option<String> {
    let id = window().location().search().ok()?.split_once(SAVED)?.1.into();
    let address = format!("{}#{}", Route::current().address(), fragment());
    window().history().ok()?.replace_state_with_url(&JsValue::NULL, "", Some(&address)).ok()?;
    Some(id)
}

/// Without its `#`.
pub fn fragment() -> String {
    window().location().hash().unwrap_or_default().trim_start_matches('#').into()
}

/// Changes the address with no new history entry and no `hashchange`.
pub fn set_fragment(fragment: &str) {
    // Safari refuses after many quick changes; the next one gets through.
    let url = format!("#{fragment}");
    let _ =
        window().history().and_then(|h| h.replace_state_with_url(&JsValue::NULL, "", Some(&url)));
}

/// Adds a history entry, so that Back returns to what is on screen now.
pub fn checkpoint() {
    let _ = window().history().and_then(|history| history.push_state(&JsValue::NULL, ""));
}

/// Whether the browser asks before it closes the tab.
pub fn ask_before_leaving(is_asking: bool) {
    let ask =
        || Closure::<dyn Fn(Event)>::new(|event: Event| event.prevent_default()).into_js_value();
    window().set_onbeforeunload(is_asking.then(ask).as_ref().map(JsCast::unchecked_ref));
}

/// False where the browser gives the page no clipboard.
pub async fn copy_address() -> bool {
    let clipboard = window().navigator().clipboard();
    let address = window().location().href().unwrap_or_default();
    !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(&address)).await.is_ok()
}

/// A `blob:` address from which a worker can read the file.
pub fn address_of(file: &File) -> Result<String, Error> {
    limits::check_file_size(file.size() as u64).map_err(|error| error.within(&file.name()))?;
    Ok(Url::create_object_url_with_blob(file).unwrap_or_default())
}

pub fn file_of(name: &str, content: &str) -> Result<File, Error> {
    File::new_with_str_sequence(&Array::of1(&content.into()), name)
        .map_err(|error| Error::Input(super::cause(&error)))
}

/// Empty if it cannot be read.
pub async fn bytes_of(file: &File) -> Vec<u8> {
    JsFuture::from(file.array_buffer())
        .await
        .map(|buffer| Uint8Array::new(&buffer).to_vec())
        .unwrap_or_default()
}

pub fn download(name: &str, content: &str) -> Result<(), Error> {
    let save = || -> Result<(), JsValue> {
        let blob = Blob::new_with_str_sequence(&Array::of1(&content.into()))?;
        let anchor: HtmlAnchorElement =
            window().document().ok_or("no page")?.create_element("a")?.unchecked_into();
        let url = Url::create_object_url_with_blob(&blob)?;
        anchor.set_href(&url);
        anchor.set_download(name);
        anchor.click();
        Url::revoke_object_url(&url)
    };
    save()
        .map_err(|error| Error::Input(format!("{name} cannot be saved: {}", super::cause(&error))))
}

/// Scrolls just far enough to show the element.
pub fn reveal(id: &str) {
    let scroll = || -> Result<JsValue, JsValue> {
        let element =
            window().document().and_then(|page| page.get_element_by_id(id)).ok_or("not there")?;
        let method: Function = Reflect::get(&element, &"scrollIntoView".into())?.dyn_into()?;
        method.call1(&element, &JSON::parse(r#"{"block": "nearest"}"#)?)
    };
    let _ = scroll();
}
