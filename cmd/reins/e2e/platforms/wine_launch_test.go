//go:build platforms

package platforms

import (
	"fmt"
	"path/filepath"
	"testing"

	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
)

// shortcutScript has Windows itself write the shortcuts.
const shortcutScript = `Set shell = CreateObject("WScript.Shell")
Sub Make(name, target, arguments)
  Set link = shell.CreateShortcut("C:\ProgramData\Microsoft\Windows\Start Menu\Programs\" & name & ".lnk")
  link.TargetPath = target
  link.Arguments = arguments
  link.Save
End Sub
Make "Acme Jotter 3", "C:\windows\notepad.exe", "%s"
Make "Uninstall Gadget", "C:\windows\notepad.exe", ""
`

func launchByNameUnderWine(t *testing.T, p *platform, screen *rig.Screen) {
	note := rig.WriteFile(t, "jotted.txt", "")
	screen.Run("wine", "cscript", "Z:"+rig.WriteFile(t, "links.vbs", fmt.Sprintf(shortcutScript, "Z:"+note)))
	screen.Run("wine", "reg", "add", `HKCU\Software\Microsoft\Windows\CurrentVersion\App Paths\scribe.exe`, "/ve", "/d", `"C:\windows\notepad.exe"`, "/f")

	id := p.Unallowed("launch: {command: Jotter}")
	request := p.Asked(id)
	rig.Contains(t, request.Action, "which runs", "notepad.exe", filepath.Base(note))
	p.Answer(request, hitl.Task)
	rig.Contains(t, p.Ended(id, "completed").Steps[0].Output, "Started Acme Jotter 3")
	screen.AwaitWindow("jotted")

	p.Complete(fmt.Sprintf("launch: {command: scribe, args: ['Z:%s']}", rig.WriteFile(t, "registered.txt", "")))
	screen.AwaitWindow("registered")
	p.Complete(fmt.Sprintf("launch: {command: text editor, args: ['Z:%s']}", rig.WriteFile(t, "generic.txt", "")))
	screen.AwaitWindow("generic")
	rig.Contains(t, p.Ended(p.Script("launch: {command: Gadget}"), "failed/error").Detail, "there is no program or application")

	screen.Run("wine", "taskkill", "/f", "/im", "notepad.exe")
	p.Complete("focus: {title: Sink}")
}
