"""Hook events, in the forms that each client's documentation or source gives."""

_PATCH = "*** Begin Patch\n*** Update File: {}\n@@\n-a\n+b\n*** End Patch"


def documented(client, root, name, prompt):
    """The client's start, prompt, and read and edit of the file `name`."""
    file, cwd = str(root / name), {"cwd": str(root), "transcript_path": "/none.jsonl"}
    names = ["SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUse"]
    common, start = cwd | {"session_id": "a1"}, {"source": "startup"}
    read, edit = ("Read", {"file_path": file}), ("Edit", {"file_path": file, "old_string": "a"})
    if client == "codex":
        common |= {"model": "m", "permission_mode": "default"}
        read = "Bash", {"command": f"sed -n '1,200p' {name}"}
        edit = "apply_patch", {"command": _PATCH.format(name)}
    elif client == "gemini":
        names = ["SessionStart", "BeforeAgent", "AfterTool", "AfterTool"]
        common |= {"timestamp": "2026-12-25T10:00:00Z"}
        read, edit = ("read_file", {"file_path": name}), ("replace", {"file_path": file})
    elif client == "cursor":
        names = ["sessionStart", "beforeSubmitPrompt", "postToolUse", "postToolUse"]
        common = {"conversation_id": "a1", "workspace_roots": [str(root)], "transcript_path": None}
        start, edit = {"session_id": "a1"}, ("Write", {"file_path": file})
    elif client == "vscode":
        common, start = cwd | {"sessionId": "a1"}, {"source": "new"}
        read = "read_file", {"filePath": file, "startLine": 1}
        edit = "multi_replace_string_in_file", {"replacements": [{"filePath": file}]}
    tools = [{"tool_name": tool, "tool_input": given} for tool, given in (read, edit)]
    key = "hookEventName" if client == "vscode" else "hook_event_name"
    own = [start, {"prompt": prompt}, *tools]
    return [(event, common | {key: event} | one) for event, one in zip(names, own, strict=True)]
