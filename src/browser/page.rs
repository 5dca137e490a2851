//! The window: its address, clipboard, downloads and scrolling.

use js_sys::{Array, Function, JSON, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, HtmlAnchorElement, Url, Window};

fn window() -> Window {
    web_sys::window().expect("only the page calls this module")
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

/// False where the browser gives the page no clipboard.
pub async fn copy_address() -> bool {
    let clipboard = window().navigator().clipboard();
    let address = window().location().href().unwrap_or_default();
    !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(&address)).await.is_ok()
}

pub fn download(name: &str, content: &str) -> Result<(), String> {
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
    save().map_err(|error| super::cause(&error))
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
