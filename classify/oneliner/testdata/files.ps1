# Each line changes the files that it names: old* exist, and new* do not.
Set-Content new1 x; Set-Content -Value x -Path new2; 'x' | Set-Content -NoNewline new3; Add-Content old1 x; Clear-Content old2
'x' | Out-File new4 -Encoding utf8; Out-File -FilePath new5 -InputObject x; 'x' | Tee-Object -FilePath new6 | Out-Null
'x' > new7; Write-Output x >> old3; Get-Content same1 *> new8; 'x' 2>&1 > $null
Remove-Item old4; ri -Force -Path old5, old6; del -LiteralPath:old7; 'old8' | Remove-Item; Get-Item old9 | Remove-Item
Remove-Item same2 -WhatIf; Remove-Item -ErrorAction Stop -Confirm:$false old10
Copy-Item same3 new9; Copy-Item -Destination new10 -Path same3; Move-Item old11 new11; Rename-Item old12 -NewName new12
New-Item new13 -ItemType File; New-Item -ItemType Directory -Force -Path new14; New-Item -Path . -Name new15
New-Item -ItemType SymbolicLink -Path new16 -Target same1
[IO.File]::WriteAllText("$pwd/new17", 'x'); [System.IO.File]::Delete((Join-Path $PWD old13))
$n = 14; Remove-Item "old$n"; Remove-Item ('old' + '15'); Remove-Item ('old{0}' -f 16); Remove-Item "old$('17')"
$h = @{ Name = 'old18' }; Remove-Item $h.Name; Remove-Item @('old19', 'old20')
$options = @{ Path = 'old21'; Force = $true }; Remove-Item @options
foreach ($p in @('old22', 'old23')) { Remove-Item $p }
'old24' | % { Remove-Item $_ }
function Drop { param([string]$Path) Remove-Item $Path }; Drop old25; Drop -Path old26
function Drop2([string]$Path) { Remove-Item $Path }; Drop2 old27
if (Test-Path old28) { Remove-Item old28 } else { 'no' }
try { Remove-Item old29 } catch { 'no' } finally { Remove-Item old30 }
rm old31; & rm old32; sh -c 'rm old33'; Start-Process rm old34 -Wait
Remove-Item `
  old35
@{ a = 1 } | ConvertTo-Json | Set-Content new18; [pscustomobject]@{ a = 1 } | Export-Csv -Path new19
(Get-Content old36) -replace 'text', 'x' | Set-Content old36
Invoke-Command -ScriptBlock { Remove-Item old37 }; $null = Remove-Item old38; [void](Remove-Item old39)
Compress-Archive same4 new20.zip; Microsoft.PowerShell.Management\Remove-Item old40
'Remove-Item same5' # Remove-Item same5
