// Texts that this tab keeps across a reload. When the browser has no room for one, it is kept until the reload only.
/** @type {Map<string, string>} */
const unsaved = new Map();

export const kept = {
  get: (key) => unsaved.get(key) ?? sessionStorage.getItem(key),
  keys: () => [...new Set([...unsaved.keys(), ...Object.keys(sessionStorage)])],

  set(key, text) {
    try {
      sessionStorage.setItem(key, text);
      unsaved.delete(key);
    } catch {
      sessionStorage.removeItem(key);
      unsaved.set(key, text);
    }
  },

  delete(key) {
    unsaved.delete(key);
    sessionStorage.removeItem(key);
  },

  clear() {
    unsaved.clear();
    sessionStorage.clear();
  },
};

addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
