// The parts of Dash, Plotly and AG Grid that the scripts use. Dash loads them as globals.

/** Plotly's traces, layouts and events have too many forms to list here. */
// biome-ignore lint/suspicious/noExplicitAny: see above
type PlotlyObject = Record<string, any>;

interface PlotlyFigure {
  data: PlotlyObject[];
  layout: PlotlyObject;
}

interface PlotElement extends HTMLElement, PlotlyFigure {
  on(name: string, listener: (event: PlotlyObject) => void): void;
}

declare var Plotly: {
  react(
    plot: HTMLElement,
    data: PlotlyObject[],
    layout: PlotlyObject,
    config: PlotlyObject,
  ): Promise<PlotElement>;
  purge(plot: HTMLElement): void;
  toImage(figure: PlotlyFigure, options: PlotlyObject): Promise<string>;
};

interface DashComponent {
  namespace: string;
  type: string;
  props: Record<string, unknown>;
}

declare var DashRenderer: new (hooks: {
  callback_resolved(callback: { output: string }, result: { error?: unknown }): void;
}) => unknown;

declare var dash_clientside: {
  set_props(id: string, props: Record<string, unknown>): void;
  no_update: unknown;
  callback_context: { triggered_id: string };
};

declare var dash_component_api: { getLayout(id: unknown): DashComponent | undefined };

interface GridColumn {
  getColDef(): { field: string; headerName: string; context?: { saved?: boolean } };
  isVisible(): boolean;
  isFilterActive(): boolean;
}

interface GridApi {
  getColumns(): GridColumn[];
  forEachNodeAfterFilterAndSort(visit: (row: { data: Record<string, unknown> }) => void): void;
}

declare var dash_ag_grid: { getApi(id: string): GridApi };
