// Dates as the sidebar shows them, in the browser's time zone.

const MS_PER_DAY = 24 * 3600 * 1000;

/** Gives a date and time in the browser's language. The year is left out if it is this year. */
export function formatDateTime(seconds) {
  const date = new Date(seconds * 1000);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const day = date.toLocaleDateString([], { day: "numeric", month: "short", year });
  return `${day}, ${date.toLocaleTimeString([], { timeStyle: "short" })}`;
}

/** Gives the heading that a time is listed under, such as "Yesterday" or "March 2026". */
export function dateHeading(seconds) {
  const date = new Date(seconds * 1000);
  const daysAgo = dayNumber(new Date()) - dayNumber(date);
  if (daysAgo <= 0) return "Today";
  if (daysAgo === 1) return "Yesterday";
  if (daysAgo <= 7) return "Previous 7 days";
  if (daysAgo <= 30) return "Previous 30 days";
  return date.toLocaleDateString([], { month: "long", year: "numeric" });
}

/**
 * Numbers the days of the local calendar. UTC is used to count them, since all its days have 24 hours.
 * @param {Date} date
 */
function dayNumber(date) {
  return Date.UTC(date.getFullYear(), date.getMonth(), date.getDate()) / MS_PER_DAY;
}
