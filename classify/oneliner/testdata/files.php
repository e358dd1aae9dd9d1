<?php
// Each line changes the files that it names: old* exist, and new* do not.
file_put_contents('new1', 'x'); file_put_contents(filename: 'new2', data: 'x');
file_put_contents("old1", 'x', FILE_APPEND | LOCK_EX);
$f = fopen('new3', 'wb'); fwrite($f, 'x'); fclose($f);
$f = fopen('old2', 'r+'); fputs($f, 'changed'); fclose($f);
fclose(fopen('same1', 'r')); echo strlen(file_get_contents('same2'));
@unlink('old3'); \unlink('old4');
rename('old6', 'new4'); copy('same3', 'new5'); touch('new6'); mkdir('new7', 0755, true); symlink('same1', 'new8');
array_map('unlink', ['old7', 'old8']);
foreach (['old10', 'old11'] as $i => $name): unlink($name); endforeach;
$map = ['k' => 'old12']; unlink($map['k']); $n = 13; unlink("old{$n}"); unlink(sprintf('old%d', 14));
const NAME = 'old15'; unlink(NAME); define('OTHER', 'old16'); unlink(OTHER);
function drop(string $p, ?int $unused = null): void { unlink($p); } drop('old17');
$drop = fn($p) => unlink($p); $drop('old18');
$p = 'old19'; $later = function () use ($p) { unlink($p); }; $later();
unlink(getcwd() . DIRECTORY_SEPARATOR . 'old20'); unlink(str_replace('x', '', 'oldx21'));
(new SplFileObject('new9', 'w'))->fwrite('x'); error_log('x', 3, 'new10');
if (true) unlink('old22'); else echo 'no';
true and unlink('old23'); $x = true ? unlink('old24') : 0;
exec('rm old25'); `rm old26`; passthru('rm ' . escapeshellarg('old27')); proc_close(proc_open(['rm', 'old28'], [], $pipes));
unlink(<<<T
  old29
  T);
file_put_contents('php://stderr', ''); # unlink('same4');
?>
unlink('same5');
<?= unlink('old30') ?>
