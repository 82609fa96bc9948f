// Runs before the first paint, so that a dark page never flashes white.
document.documentElement.dataset.bsTheme =
  localStorage.getItem("tremorlens:theme") ??
  (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
