import { useEffect, useState } from "preact/hooks";

type Theme = "light" | "dark";

const STORAGE_KEY = "slipway-theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const changes = new EventTarget();
const root = document.documentElement;

const systemTheme = (): Theme => (systemIsDark.matches ? "dark" : "light");
const currentTheme = (): Theme => (root.dataset.theme === "dark" ? "dark" : "light");

/** A browser can refuse all storage. The choice then lasts until the page is closed. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

function apply(theme = withStorage((storage) => storage.getItem(STORAGE_KEY)) ?? systemTheme()): void {
  root.dataset.theme = theme;
  changes.dispatchEvent(new Event("change"));
}

apply();
systemIsDark.addEventListener("change", () => apply());

/** Choosing the system's own theme goes back to following the system. */
export function toggleTheme(): void {
  const theme = currentTheme() === "dark" ? "light" : "dark";
  withStorage((storage) =>
    theme === systemTheme() ? storage.removeItem(STORAGE_KEY) : storage.setItem(STORAGE_KEY, theme),
  );
  apply(theme);
}

export function useTheme(): Theme {
  const [theme, setTheme] = useState(currentTheme);
  useEffect(() => {
    const update = () => setTheme(currentTheme());
    changes.addEventListener("change", update);
    return () => changes.removeEventListener("change", update);
  }, []);
  return theme;
}
