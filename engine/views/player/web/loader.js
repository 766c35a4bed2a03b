// Loads ES modules from source text, so that the player needs neither a build step nor a web server.

/**
 * Import a module graph through blob URLs, and return a promise of the last module's namespace.
 *
 * `sourcesByPath` lists dependencies first. Its import specifiers have the form "headwater:<path>" (see assets.py).
 */
export function importModules(sourcesByPath) {
  const urlsByPath = new Map();
  let url;
  for (const [path, source] of Object.entries(sourcesByPath)) {
    const linkedSource = source.replace(/"headwater:(.+?)"/g, (_, dependency) => `"${urlsByPath.get(dependency)}"`);
    const blob = new Blob([linkedSource, `\n//# sourceURL=headwater/${path}`], { type: "text/javascript" });
    url = URL.createObjectURL(blob);
    urlsByPath.set(path, url);
  }
  return import(url);
}
