# An application's installer: makes .venv, and puts ROCm PyTorch and requirements.txt into it.
# Run it in the application's folder. Arguments go to rocm-torch-select, such as --gpu 9070xt.

if (-not (Test-Path .venv)) {
    $python = if ($env:OS -eq 'Windows_NT') { 'python' } else { 'python3' }
    & $python -m venv .venv
    if (-not $?) { exit 1 }
}

# The JSON object comes on failure too. Messages and pip's progress go to the console.
$json = rocm-torch-select install --python .venv -r requirements.txt --format json @args
$status = $LASTEXITCODE
if (-not $json) { exit 1 }
$answer = $json | Out-String | ConvertFrom-Json

if ($answer.findings.code -contains 'no-amd-gpu') { Write-Host 'This application needs an AMD GPU.' }
if ($status -ne 0) { exit $status }

# PyTorch needs these at run time. They last for this PowerShell session.
foreach ($variable in $answer.plan.env.PSObject.Properties) {
    Set-Item "env:$($variable.Name)" $variable.Value
}
$torch = $answer.plan.packages | Where-Object name -eq 'torch'
Write-Host "Ready, with torch $($torch.version)."
