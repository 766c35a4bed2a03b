// Download of a file that was generated in the browser.

const URL_LIFETIME_MS = 60_000;

export function downloadFile(fileName, content, mimeType) {
  const url = URL.createObjectURL(new Blob([content], { type: mimeType }));
  Object.assign(document.createElement("a"), { href: url, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(url), URL_LIFETIME_MS);
}
