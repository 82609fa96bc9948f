// Dash's polyfills replace these with slower versions, and Plotly calls them for every point.
{
  const [{ parseFloat, parseInt }, { trim }] = [window, String.prototype];
  addEventListener("DOMContentLoaded", () => {
    Object.assign(window, { parseFloat, parseInt });
    String.prototype.trim = trim;
  });
}
