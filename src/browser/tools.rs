//! The scripts in `public/tools`, which `boot.js` puts on the window.

use wasm_bindgen::prelude::*;
use web_sys::Element;

#[wasm_bindgen(js_namespace = siteTools)]
extern "C" {
    #[wasm_bindgen(js_name = flipTheme)]
    pub fn flip_theme();

    /// Gives a `Blob`.
    #[wasm_bindgen(catch, js_name = pictureOf)]
    pub async fn picture_of(
        holder: &Element,
        title: &str,
        is_png: bool,
    ) -> Result<JsValue, JsValue>;

    /// Gives JSON: rows of cells, each with its own text and then its small lines.
    #[wasm_bindgen(catch, js_name = cellsOf)]
    pub async fn cells_of(holder: &Element) -> Result<JsValue, JsValue>;

    /// Gives a list of `File`s. It must be called while the drop's event lasts.
    #[wasm_bindgen(js_name = droppedFiles)]
    pub fn dropped_files(data: &web_sys::DataTransfer) -> js_sys::Promise;

    #[wasm_bindgen(js_name = keepSite)]
    pub fn keep_site(tell: &JsValue);

    #[wasm_bindgen(js_name = useNewRelease)]
    pub fn use_new_release();

    #[wasm_bindgen(catch, js_name = hasModelFile)]
    pub async fn has_model_file(name: &str) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_name = keepModelFile)]
    pub async fn keep_model_file(name: &str, home: &str, sha256: &str) -> Result<JsValue, JsValue>;
}
