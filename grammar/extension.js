// The VS Code extension: it starts `netc lsp` for .net files.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const server = { command: workspace.getConfiguration("netc").get("command"), args: ["lsp"] };
  client = new LanguageClient("netc", server, { documentSelector: [{ scheme: "file", language: "netc" }] });
  return client.start();
};

exports.deactivate = () => client?.stop();
