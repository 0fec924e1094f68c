// Tells our isolated world which plain elements listen for clicks. DevTools' getEventListeners
// sees only the listeners of the world that it runs in, so this runs in the page's.
(function reportListeners(listenersOf) {
  const CLICKS = ["click", "mousedown", "mouseup", "pointerdown", "pointerup", "dblclick"];
  const CANDIDATES =
    ":not(a[href], button, input, select, option, :is(a[href], button, pre, code, svg, head) *)";
  const DELEGATING_ROOT = 12; // a framework's root listens for everything
  function check({ relatedTarget: root }) {
    for (const element of root.querySelectorAll(CANDIDATES)) {
      const listeners = listenersOf(element);
      const listens = CLICKS.some((type) => listeners[type]);
      if (listens && Object.keys(listeners).length < DELEGATING_ROOT) {
        performance.dispatchEvent(new FocusEvent("iris:listens", { relatedTarget: element }));
      }
    }
  }
  performance.addEventListener("iris:check", check);
  performance.dispatchEvent(new Event("iris:survey"));
  performance.removeEventListener("iris:check", check);
})(getEventListeners);
