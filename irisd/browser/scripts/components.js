// Where a framework's dev build says that an element was written. It runs in the page's own world,
// since that is where the framework leaves its notes. The element's own place comes first, then
// the places of the components around it.
(function listen() {
  const MOST_PLACES = 12;

  function react(element) {
    const key = Object.keys(element).find((name) => name.startsWith("__reactFiber$"));
    const places = [];
    for (let at = element[key]; at && places.length < MOST_PLACES; at = at._debugOwner) {
      const { _debugSource: source, _debugStack: error } = at;
      // The first frame is React's own, and the second made the element.
      const frames = String(error?.stack ?? "").match(/^\s+at .*$/gm) ?? [];
      const frame = /(\w[\w+.-]*:\/\/\S+):(\d+):(\d+)\)?$/.exec(frames[1] ?? "");
      if (frame) places.push({ url: frame[1], line: frame[2] - 1, column: frame[3] - 1 });
      else if (source) places.push({ file: source.fileName, line: source.lineNumber });
    }
    return places;
  }

  function vue(element) {
    const files = [];
    for (let at = element; at && !files.length; at = at.parentElement) {
      // An element in a slot belongs to the component that wrote it, not the one that shows it.
      files.push(at.__vnode?.ctx?.type.__file);
      for (let own = at.__vueParentComponent; own; own = own.parent) files.push(own.type.__file);
      for (let own = at.__vue__; own; own = own.$parent) files.push(own.$options.__file);
      if (!files.some(Boolean)) files.length = 0;
    }
    return [...new Set(files.filter(Boolean))].map((file) => ({ file }));
  }

  function svelte(element) {
    const meta = element.__svelte_meta;
    // Svelte 4 counts lines from 0, and is the one that also gives `char`.
    const place = ({ file, line, char }) => ({ file, line: char === undefined ? line : line + 1 });
    const places = meta?.loc ? [place(meta.loc)] : [];
    for (let at = meta?.parent; at; at = at.parent) if (at.file) places.push(place(at));
    return places;
  }

  const found = [];
  const onElement = ({ relatedTarget: element }) => {
    const lookups = element ? [react, svelte, vue].map((lookUp) => lookUp(element)) : [];
    found.push((lookups.find((places) => places.length) ?? []).slice(0, MOST_PLACES));
  };
  performance.addEventListener("iris:component", onElement);
  return () => {
    performance.removeEventListener("iris:component", onElement);
    return found;
  };
})();
