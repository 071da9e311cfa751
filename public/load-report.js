// Draws the charts of a load test's report, into which it is copied after uPlot.

{
  const { charts, unmeasured } = JSON.parse(document.getElementById("charts").textContent);
  const style = getComputedStyle(document.documentElement);
  const colour = (name) => style.getPropertyValue(`--${name}`);
  const LINE_COLOURS = ["first", "second", "faint"].map(colour);
  const HEIGHT = 170;
  const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

  const axis = (more) => ({
    stroke: colour("faint"),
    grid: { stroke: colour("rule"), width: 1 },
    ticks: { show: false },
    values: (_, values) => values.map((value) => compact.format(value)),
    ...more,
  });

  function shadeUnmeasured(plot) {
    const { ctx, bbox, data } = plot;
    const within = (x) => Math.round(Math.max(bbox.left, Math.min(bbox.left + bbox.width, x)));
    const place = (seconds) => within(plot.valToPos(seconds, "x", true));
    const span = data[0][0];
    ctx.fillStyle = colour("shade");
    for (const end of unmeasured)
      ctx.fillRect(place(end - span), bbox.top, place(end) - place(end - span), bbox.height);
  }

  function drawLimits(plot, limits) {
    const { ctx, bbox } = plot;
    ctx.save();
    ctx.strokeStyle = colour("failed");
    ctx.lineWidth = devicePixelRatio;
    ctx.setLineDash([6, 4]);
    for (const y of limits.map((limit) => plot.valToPos(limit, "y", true)).filter((y) => y >= bbox.top)) {
      ctx.stroke(new Path2D(`M${bbox.left} ${y}h${bbox.width}`));
    }
    ctx.restore();
  }

  function draw(figure, { axis: along, x, lines, limits }) {
    const isTime = along === "seconds";
    // A limit far above the data would flatten it.
    const top = (most) => 1.1 * Math.max(most || 1, ...limits.filter((limit) => limit < 5 * most));
    const size = () => ({ width: figure.firstElementChild.clientWidth, height: HEIGHT });
    const options = {
      ...size(),
      cursor: { y: false, sync: { key: along } },
      scales: {
        x: { time: false, range: isTime ? undefined : [0, 1.05 * x.at(-1)] },
        y: { range: (_, _least, most) => [0, top(most)] },
      },
      axes: [
        axis({ size: 28, incrs: [1, 10, 100, 1000, 10_000].flatMap((n) => [n, 2 * n, 5 * n]) }),
        axis({ size: 46 }),
      ],
      series: [
        { label: along },
        ...lines.map(({ label }, at) => ({
          label,
          stroke: LINE_COLOURS[at],
          width: 1.5,
          dash: label.startsWith("earlier") ? [4, 3] : undefined,
          spanGaps: !isTime,
          points: isTime
            ? { show: x.length < 200, size: 3 }
            : { show: true, size: 6, fill: LINE_COLOURS[at] },
        })),
      ],
      hooks: { drawClear: isTime ? [shadeUnmeasured] : [], draw: [(plot) => drawLimits(plot, limits)] },
    };
    const plot = new uPlot(options, [x, ...lines.map(({ y }) => y)], figure);
    addEventListener("resize", () => plot.setSize(size()));
  }

  for (const [at, figure] of document.querySelectorAll("figure").entries()) draw(figure, charts[at]);
}
