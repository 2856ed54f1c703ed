import { type Html, html, render } from "../../support/render/html.js";
import type { HttpError } from "../http-error.js";

const PLACES = { "/": "Leaderboard", "/submit": "Check a skill", "/method": "Method" };

/** `isWaiting` makes the page renew itself. */
export function layout(
  title: string,
  body: Html,
  { at, isWaiting = false }: { at?: keyof typeof PLACES; isWaiting?: boolean } = {},
): string {
  const links = Object.entries(PLACES).map(
    ([path, name]) => html`<a href="${path}"${path === at ? html` aria-current="page"` : null}>${name}</a>`,
  );
  return render(html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · skillcorpus</title>
<link rel="stylesheet" href="/site.css">
<link rel="icon" href="/icon.svg">
<script src="/site.js" defer></script>
${isWaiting ? html`<noscript><meta http-equiv="refresh" content="3"></noscript>` : null}
</head>
<body>
<a class="skip" href="#main">Skip to the content</a>
<nav aria-label="Site"><b>skillcorpus</b>${links}</nav>
<main id="main"${isWaiting ? html` data-waiting aria-live="polite"` : null}>${body}</main>
</body>
</html>
`);
}

export function problemNote(problem: string | undefined): Html {
  return problem ? html`<p class="outcome bad" role="alert">${problem}</p>` : null;
}

export function errorPage({ status, message }: HttpError): string {
  const title = status === 404 ? "Not found" : "That did not work";
  return layout(title, html`<h1>${title}</h1>${problemNote(message)}<p><a href="/">Back to the leaderboard</a></p>`);
}
